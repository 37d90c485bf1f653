//go:build e2e

package integration

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

var confFiles = map[string]string{
	"comments":     "# nothing here\n#storm.scheduler: x",
	"no-line-end":  "storm.local.dir: \"/mnt/storm\"",
	"indented":     " nimbus.seeds:\n     - \"a\"\n # note\n ui.port: 8_080\n",
	"crlf":         "\ufeff---\r\nflag: yes\r\nworker.childopts: \"-Xmx%HEAP-MEM%m\" # heap\r\n...\r\n",
	"repeated":     "storm.scheduler: a.B\nports: &p [1, 2]\nstorm.scheduler: >-\n  c.D\nmore: *p\n",
	"text-at-end":  "motd: |\n  no line end",
	"latin-1":      "# r\xe9glage\nreporters:\n- class: X\n  period: 10\n",
	"json":         `{"nimbus.seeds": ["a"], "storm.scheduler": "a.B", "ui.port": 8080, "env": {"A": "b: c"}}`,
	"braces":       "{ ui.port: 8080\n, flag: yes } # all\n",
	"broken-colon": "a: 1\nb:2\nc: 3\n",
	"broken-tab":   "a:\t1\n",
	"template":     "ui.port: %port%\n",
}

// STORM_YAML_DIR names a folder of further files to try.
func TestInstallAgreesWithStormsOwnParser(t *testing.T) {
	files := map[string][]byte{}
	for name, content := range confFiles {
		files[name] = []byte(content)
	}
	if dir := os.Getenv("STORM_YAML_DIR"); dir != "" {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		for _, entry := range entries {
			files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
			require.NoError(t, err)
		}
	}
	h := newHarness(t, lab.Options{})
	for name, content := range files {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "storm.yaml")
			require.NoError(t, os.WriteFile(path, content, 0o600))
			want, stormsError := h.ParseYAML(path)
			if output, err := h.Stormvane(t.Context(), "install", "--conf", path, "--force", "--apply"); err != nil {
				t.Log(output)
				require.Regexp(t, `storm\.yaml:\d+: .+`, output)
				require.Error(t, stormsError, "Storm reads this file")
			} else {
				require.NoError(t, stormsError)
				got, err := h.ParseYAML(path)
				require.NoError(t, err)
				want["storm.scheduler"] = json.RawMessage(`"io.stormvane.StormvaneScheduler"`)
				require.Equal(t, want, got)
				_, err = h.Stormvane(t.Context(), "uninstall", "--conf", path, "--apply")
				require.NoError(t, err)
			}
			after, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, content, after)
		})
	}
}

func TestFullDoctorCatchesTheNimbusThatLacksTheJar(t *testing.T) {
	options := lab.Options{Conf: "nimbus.seeds: [\"127.0.0.1\", \"localhost\"]\n"}
	first := newHarness(t, options)
	require.Contains(t, first.cli("install", "--apply"), "Run install and doctor on every Nimbus host (127.0.0.1, localhost)")
	require.NotContains(t, first.cli("doctor"), "fail")

	options.Conf += "storm.scheduler: io.stormvane.StormvaneScheduler\n"
	second := newHarness(t, options)
	output, err := second.Stormvane(t.Context(), "doctor")
	require.Error(t, err)
	require.Contains(t, output, "this Nimbus would exit at start")
	require.ErrorContains(t, second.Start(t.Context()), "nimbus exited")
}
