package tuning

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSettingsAreReadAsMeant(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"results are no settings", "tasks,gcTime,tps,bolt_errors_per_s,mem_used,CPU %\n1,9,5,0,3,40\n2,8,7,1,4,50\n", "[tasks] [1] [2]"},
		{"limits on results are", "max_errors,target tps,tps\n1,10,5\n2,10,7\n", "[max_errors target tps] [1 10] [2 10]"},
		{"versions by their title", "client version,tps\n3.10,5\n3.11,7\n", "[client version] [3.10] [3.11]"},
		{"versions by their zeros", "lib,tps\n1.2,5\n1.20,7\n", "[lib] [1.2] [1.20]"},
		{"versions in three parts", "lib,tps\n1.2,5\n1.2.3,7\n", "[lib] [1.2] [1.2.3]"},
		{"shares are no versions", "share,tps\n0.5,5\n0.50,7\n", "[share] [0.5]"},
		{"sizes", "buffer,tps\n1.5G,5\n256m,7\n512 KiB,6\n", "[buffer] [0.5] [256] [1536]"},
		{"bare sizes of memory are in MB", "Xmx,tps\n2g,5\n2048,7\n768,6\n", "[Xmx] [768] [2048]"},
		{"minutes are no sizes", "window,tps\n5m,5\n30s,7\n", "[window] [30s] [5m]"},
		{"a hash starts a row", "#,tasks,tps\n#1,1,5\n# a remark, no more\n#2 again,2,7\n", "[tasks] [1] [2]"},
		{"a stray quote ends with its cell", "tasks,notes,tps\n1,\"cold\" start,5\n2,,7\n", "[tasks] [1] [2]"},
		{"units in brackets", "tasks,wait,tps\n,(ms),\n1,2,5\n", "[tasks wait] [1 2]"},
	} {
		m, err := Read("t.csv", []byte(c.content), Columns{})
		require.NoError(t, err, c.name)
		got := fmt.Sprint(m.settings)
		for _, trial := range m.Trials() {
			got += " " + fmt.Sprint(trial.Values)
		}
		assert.Equal(t, c.want, got, c.name)
	}
}

func TestDoubtAboutAColumnIsAQuestion(t *testing.T) {
	for content, message := range map[string]string{
		"a,offered_qps,done\n1,100,90\n":          "--throughput-column",
		"a,tps,watts\n1,5,71\n2,6,83\n3,7,90\n":   `column 3, "watts", may be a setting or a result: name the settings with --setting-columns`,
		"a\ttps\n1\t640\n2\t1.280\n":              "t.csv:3: column 2 may have decimals or thousands",
		"buffer,tps\n65536,5\n1mb,6\n":            "t.csv:3: column 1 is not a number",
		"a,b,tps\n1,1,5\n#2,2,6\n":                "t.csv:3: column 1 is not a number",
		"a,tps,notes\n1,5,\"cold\n2,6,\n3,7,ok\n": "t.csv:2: column 3 opens a quote",
	} {
		_, err := Read("t.csv", []byte(content), Columns{})
		assert.ErrorContains(t, err, message)
	}
}

func TestCandidatesAreReadLikeTheRuns(t *testing.T) {
	m, err := Read("t.csv", []byte("heap,storm,tps\n512,2.9,5\n"), Columns{})
	require.NoError(t, err)
	require.NoError(t, m.AddCandidates("c.csv", []byte("storm,heap\n2.10,4g\n")))
	assert.Equal(t, []Configuration{{{Number: 4096}, {Word: "2.10"}}}, m.candidates)
}
