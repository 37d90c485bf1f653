package httpapi_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

const secret = "hunter2hunter2"

// watched is a simulation with all that its optimizer has let out.
type watched struct {
	*sim.Sim
	// mutex guards the log, which commands write from their own goroutines.
	mutex sync.Mutex
	log   bytes.Buffer
	// handed is the warnings and the records that Nimbus got.
	handed []string
}

func (w *watched) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.log.Write(line)
}

// newWatched runs the admin's commands for real.
func newWatched(t *testing.T, topology world.Topology, rate float64, admins sim.Conf) *watched {
	w := &watched{}
	w.Sim = sim.New(t, topology, rate, sim.Consolidating(3, admins), func(c *world.Config) {
		c.Options = func(o *optimizer.Options) {
			o.Log = slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug}))
			o.DataDir, o.Command = t.TempDir(), nil
		}
	})
	return w
}

func (w *watched) Step() {
	w.Sim.Step()
	w.handed = append(append(w.handed, w.Warnings()...), w.Record())
}

// outlets has by name all that can be read of the optimizer.
func (w *watched) outlets() map[string]string {
	var description struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(w.T, json.Unmarshal(api.OpenAPI, &description))
	paths := []string{"/metrics", "/api/v1/snapshot?round=1"}
	for path, methods := range description.Paths {
		if methods["get"] != nil {
			paths = append(paths, strings.ReplaceAll(path, "{topology}", "t"))
		}
	}
	outlets := map[string]string{"Nimbus": strings.Join(w.handed, "\n")}
	for _, path := range paths {
		request := httptest.NewRequestWithContext(w.T.Context(), http.MethodGet, path, nil)
		request.Header.Set("Authorization", "Bearer "+world.Token)
		response := httptest.NewRecorder()
		w.Handler().ServeHTTP(response, request)
		require.Equal(w.T, http.StatusOK, response.Code, "%s: %s", path, response.Body)
		outlets[path] = response.Body.String()
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	outlets["the log"] = w.log.String()
	return outlets
}

func (w *watched) assertNoSecret() {
	for name, text := range w.outlets() {
		if at := strings.Index(text, secret); at >= 0 {
			assert.Fail(w.T, name+" has the secret", text[max(0, at-120):at+len(secret)])
		}
	}
}

// spellings are the secret as text, in a URL, in a list and in a map. Each is a good value for some keys.
var spellings = []string{
	secret, "https://me:" + secret + "@db.example/x", `["` + secret + `", "{host}"]`, `{"` + secret + `": 2}`,
	"me:" + secret + "@db.example:1",
}

func TestNoSettingsValueIsRepeated(t *testing.T) {
	others := []string{"db.password", "stormvane.password", "topology.stormvane.password", settings.KeyPriorityStrategy}
	for _, value := range spellings {
		planted := func(keys ...string) sim.Conf {
			values := sim.Conf{}
			for _, key := range slices.Concat(keys, others) {
				values[key] = value
			}
			return values
		}
		for name, c := range map[string]struct{ admins, owners sim.Conf }{
			"the admin's": {planted(settings.Keys()...), planted()},
			"the owner's": {sim.Conf{"stormvane.autoscale": "act"}, planted(settings.TopologyKeys()...)},
			// With all keys wrong, no policy gets as far as to use one.
			"the admin's policy": {sim.Conf{"stormvane.autoscale": "act", "stormvane.scale.policy": value}, sim.Conf{}},
			"the owner's policy": {
				sim.Conf{"stormvane.autoscale": "act"}, sim.Conf{"topology.stormvane.scale.policy": value},
			},
		} {
			t.Run(name+" "+strings.ReplaceAll(value, secret, "x"), func(t *testing.T) {
				topology := sim.Pipeline(2, 8)
				topology.Conf = c.owners
				w := newWatched(t, topology, 500, c.admins)
				for range 20 {
					w.Step()
				}
				w.assertNoSecret()
			})
		}
	}
}

func TestNeitherArgumentsNorOutputOfACommandAreRepeated(t *testing.T) {
	for cause, words := range map[string][]string{
		"exit status 3":  {"sh", "-c", `echo "bad password $0"; echo "$0" >&2; exit 3`, secret, "{host}"},
		"did not end in": {"sh", "-c", `echo "$0"; sleep 600`, secret, "{host}"},
		"not found":      {"power --password " + secret, "{host}"},
		"no such file":   {"/no/power --password " + secret, "{host}"},
	} {
		t.Run(cause, func(t *testing.T) {
			command, err := json.Marshal(words)
			require.NoError(t, err)
			w := newWatched(t, sim.Burner("t", 1), 100, sim.Conf{
				settings.KeyRelease: string(command), settings.KeyWake: string(command),
				"stormvane.node.command.timeout.secs": "1",
			})
			for !strings.Contains(w.Record(), `"releasing"`) {
				require.Less(t, w.Elapsed(), 3*time.Hour, w.NodeReasons())
				w.Step()
			}
			w.Step()
			// The virtual clock stands while the command runs, or the optimizer would give it up first.
			require.Eventually(t, func() bool {
				w.mutex.Lock()
				defer w.mutex.Unlock()
				return strings.Contains(w.log.String(), cause)
			}, time.Minute, 10*time.Millisecond)
			for range 5 {
				w.Step()
			}
			w.assertNoSecret()
		})
	}
}
