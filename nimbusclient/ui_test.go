package nimbusclient

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const germanPage = `{"window": "600", "uptimeSeconds": 9000, "topologyStats": [{"window": "600", "failed": null}],
"spouts": [{"spoutId": "in", "executors": 2, "emitted": 7000, "acked": 3500, "failed": null, "completeLatency": "11,235", "errorPort": ""}],
"bolts": [{"boltId": "a b", "executors": 2, "executed": 7000, "executeLatency": "0,115", "capacity": "1,300"},
          {"boltId": "late", "executors": 1, "executed": 0, "executeLatency": "NaN", "capacity": "0,000"}],
"workers": [{"uptimeSeconds": 9000, "componentNumTasks": {"in": 1, "a b": 1}}, {"uptimeSeconds": 100, "componentNumTasks": {"in": 1, "a b": 1}},
            {"uptimeSeconds": 0, "componentNumTasks": {"late": 1, "a b": 1}}]}`

// replay answers by the end of the path. A body with an errorMessage comes with status 500, as from the UI.
func replay(t *testing.T, bodies map[string]string) *UI {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, known := bodies[strings.TrimPrefix(r.URL.Path, "/storm/api/v1/")]
		switch user, password, _ := r.BasicAuth(); {
		case user != "ann" || password != "hunter2":
			w.WriteHeader(http.StatusUnauthorized)
		case !known:
			w.WriteHeader(http.StatusNotFound)
		case strings.Contains(body, `"errorMessage"`):
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	ui, err := NewUI(UIOptions{URL: strings.Replace(server.URL, "//", "//ann:hunter2@", 1) + "/storm/topology.html?id=x"})
	require.NoError(t, err)
	return ui
}

func TestGermanFiguresKeepTheirValuesAndRatesGoByWorkersUptimes(t *testing.T) {
	components, err := replay(t, map[string]string{
		"topology/t":               germanPage,
		"topology/t/component/a b": `{"executorStats": [{"host": "x", "capacity": "0,900"}, {"host": "y", "capacity": "1,300"}]}`,
	}).Components(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, []Component{
		{ID: "a b", Executors: 2, Activity: &Activity{Partial: true, ExecuteRate: 20, LatencyMillis: 0.115, MaxCapacity: 1.3, BusiestHost: "y"}},
		{ID: "in", Executors: 2, Activity: &Activity{Spout: true, EmitRate: 20, AckRate: 10, LatencyMillis: 11.235}},
		{ID: "late", Executors: 1},
	}, components)
}

func TestZerosBeforeTheFirstStatisticsAreUnknown(t *testing.T) {
	page := strings.Replace(germanPage, `{"window": "600", "failed": null}`, "", 1)
	components, err := replay(t, map[string]string{"topology/t": page}).Components(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, []Component{{ID: "a b", Executors: 2}, {ID: "in", Executors: 2}, {ID: "late", Executors: 1}}, components)
}

func summaryBodies() map[string]string {
	return map[string]string{
		"nimbus/summary": `{"nimbuses": [{"host": "a", "port": "6627", "status": "Offline", "nimbusUpTimeSeconds": "Not applicable"},
			{"host": "b", "port": 6627, "status": "Leader", "version": "2.8.3"}]}`,
		"supervisor/summary": `{"supervisors": [{"id": "s", "host": "h", "slotsTotal": 4, "slotsUsed": 1}]}`,
		"topology/summary":   `{"topologies": [{"id": "t-1", "name": "t", "status": "ACTIVE", "schedulerInfo": null, "workersTotal": 1}]}`,
	}
}

func TestSummariesMakeOneCluster(t *testing.T) {
	cluster, err := replay(t, summaryBodies()).Cluster(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Cluster{
		Leader: "b:6627", StormVersion: "2.8.3", Supervisors: []Supervisor{{ID: "s", Host: "h", Slots: 4, UsedSlots: 1}},
		Topologies: []Topology{{ID: "t-1", Name: "t", Status: "ACTIVE", Workers: 1}},
	}, cluster)
}

func TestFailuresBecomeOneClearLineWithoutThePassword(t *testing.T) {
	for body, want := range map[string]string{
		`{"errorMessage": "java.io.IOException: Unable to fetch topo conf for topo id t\n\tat a.B"}`: "no such topology runs",
		`{"errorMessage": "org.apache.storm.utils.NimbusLeaderNotFoundException: none\n\tat a.B"}`:   "finds no leading Nimbus",
		`{"errorMessage": "java.lang.OutOfMemoryError\n\tat a.B"}`:                                   "failed with java.lang.OutOfMemoryError",
		`<html>Log in</html>`: "a login page", `{}`: "a login page", `{"spouts": [{"emitted": "many"}]}`: `"many" is not a figure`,
	} {
		_, err := replay(t, map[string]string{"topology/t": body}).Components(t.Context(), "t")
		require.ErrorContains(t, err, want)
		assert.NotRegexp(t, "\n|hunter2", err.Error())
	}
	ui := replay(t, nil)
	ui.rest.SetBasicAuth("ann", "wrong")
	_, err := ui.Cluster(t.Context())
	require.ErrorContains(t, err, "refused with 401")
}

func TestFiguresInOtherScripts(t *testing.T) {
	for _, text := range []string{`12.5`, `"12.500"`, `"12,500"`, `"١٢٫٥٠٠"`, `"१२.५००"`} {
		var f figure
		require.NoError(t, json.Unmarshal([]byte(text), &f))
		assert.InDelta(t, 12.5, float64(f), 0)
	}
}

func FuzzTopologyPage(f *testing.F) {
	f.Add(germanPage)
	f.Fuzz(func(t *testing.T, content string) {
		var page topologyPage
		if json.Unmarshal([]byte(content), &page) != nil {
			return
		}
		for _, c := range page.components() {
			if a := c.Activity; a != nil {
				all := a.EmitRate + a.TransferRate + a.ExecuteRate + a.AckRate + a.FailRate + a.LatencyMillis + a.MaxCapacity
				require.True(t, all >= 0 && !math.IsInf(all, 0), all)
			}
		}
	})
}

// STORM_REST_DIR names a folder of saved replies, each of which is replayed on the route that its content belongs to.
func TestSavedReplies(t *testing.T) {
	dir := os.Getenv("STORM_REST_DIR")
	if dir == "" {
		t.Skip("STORM_REST_DIR names no folder of saved replies")
	}
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".json" {
			t.Run(strings.TrimPrefix(path, dir+"/"), func(t *testing.T) { t.Log(replaySaved(t, path)) })
		}
		return err
	}))
}

func replaySaved(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(content, &fields))
	bodies := summaryBodies()
	for list, route := range map[string]string{"nimbuses": "nimbus", "supervisors": "supervisor", "topologies": "topology"} {
		if strings.HasPrefix(string(fields[list]), "[") {
			bodies[route+"/summary"] = string(content)
			cluster, err := replay(t, bodies).Cluster(t.Context())
			require.NoError(t, err)
			return fmt.Sprintf("%+v", cluster)
		}
	}
	components, err := replay(t, map[string]string{"topology/t": string(content)}).Components(t.Context(), "t")
	switch {
	case fields["errorMessage"] != nil:
		require.Error(t, err)
		return err.Error()
	case fields["topologyStats"] != nil:
		require.NoError(t, err)
		described, _ := json.Marshal(components)
		return string(described)
	case fields["componentType"] != nil:
		var page componentPage
		require.NoError(t, json.Unmarshal(content, &page))
		return fmt.Sprintf("%+v", page)
	}
	t.Skip("it is from a route that is not read")
	return ""
}
