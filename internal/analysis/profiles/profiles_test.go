package profiles

import (
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const thesisARFF = `% As Weka saves it.
@RELATION split
@ATTRIBUTE workers NUMERIC
@attribute boltExecutors	real
@attribute totalExecutors numeric
@attribute totalLatency numeric
@attribute 'acked/sec' numeric
@attribute executeLatency numeric
@attribute avgCapacity numeric
@attribute "emitted/sec" numeric
@attribute rig {old, 'new one'}

@DATA
1, 2, 1, ?, 1.00E+05, 0.015, 0.75, 600000, 'new one' % the first
2,4,2,3.5,150000,0,0.6,900000,old
`

func TestThesisColumnsAreReadFromARFFAndFromASpreadsheet(t *testing.T) {
	rows, err := Decode("split.arff", []byte(thesisARFF))
	require.NoError(t, err)
	require.Len(t, rows, 2)
	assert.InDelta(t, 15, rows[0].Micros(), 1e-9)
	assert.InDelta(t, 16, rows[1].Micros(), 1e-9, "a latency that was rounded to zero gives way to the capacity")
	assert.Equal(t, map[string]string{"rig": "new one"}, rows[0].Others)
	assert.True(t, rows[0].Rough)

	saved, err := Decode("split.csv", []byte("\ufeffSplit, March\r\n\r\n"+
		"Workers;boltExecutors;spoutExecutors;totalLatency;acked/sec;executeLatency;avgCapacity;emitted/sec;rig\r\n"+
		"1;2;1;;1,00E+05;0,015;0,75;600000;new one\r\n;;;;;;;;\r\n2;4;2;3,5;150000;0;0,6;900000;old\r\n"))
	require.NoError(t, err)
	assert.Equal(t, string(Encode(CSV, "", rows)), string(Encode(CSV, "", saved)))
}

func TestFaultsAreNamedByLine(t *testing.T) {
	const head = "@relation r\n@attribute workers numeric\n@attribute boltExecutors numeric\n@attribute cpuMicros numeric\n@data\n1,1,1\n"
	for content, fault := range map[string]string{
		head + "1,1":                    "p.arff:7: the row has 2 values",
		head + "1,x,1":                  `p.arff:7: column 2 is not a number`,
		head + "0,1,1":                  `p.arff:7: workers is out of range`,
		head + "1,1,-2":                 `p.arff:7: cpuMicros is out of range`,
		head + "1,1,?":                  "p.arff:7: the row says nothing of a tuple's cost",
		head + "1,1,'2":                 "p.arff:7: a quote",
		head + "{0 1}":                  "p.arff:7: sparse rows",
		"workers,boltExecutors\n1,1":    `p.arff:1: the line is not @relation`,
		"@relation r":                   "no line @data",
		"@attribute n numeric\n@data\n": "no column workers",
	} {
		_, err := Decode("p.arff", []byte(content))
		require.ErrorContains(t, err, fault)
	}
	_, err := Decode("p.csv", []byte("workers,boltExecutors,cpuMicros,version\n1,1,1,2\n"))
	assert.ErrorContains(t, err, "p.csv:2: version must be 1, the newest that this release reads")
}

func TestVersionOneStaysReadable(t *testing.T) {
	rows, err := ReadFile("testdata/version-1.arff")
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.True(t, math.IsNaN(rows[0].HeldMicros) && math.IsNaN(rows[0].Concurrency), "it has no such columns")
	rows[0].HeldMicros, rows[0].Concurrency = 0, 0
	assert.Equal(t, Row{
		Workers: 2, Executors: 3, SpoutExecutors: 1, TotalLatencyMillis: 12, Acked: 5000, ExecuteMillis: 0.25, Capacity: 0.5, Emitted: 30000,
		CPUMicros: 200, BlockedMicros: 50, AcksPerTuple: 1, Overheads: Overheads{3, 2, 0.5, 2, 1.5, 0.75},
		Streams:  []Stream{{"default", 6, 14}, {"too late", 0.125, 200}},
		Topology: "word-count", Component: "split", Run: "0123456789ab", Origin: Trial,
	}, rows[0])
}

func measured(component string, executors, cpu float64) Row {
	r := NewRow()
	r.Workers, r.Executors, r.SpoutExecutors, r.CPUMicros, r.Topology, r.Component, r.Origin = 1, executors, 1, cpu, "t", component, Harvest
	return r
}

func TestBothFormatsKeepEverything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-z]([ ,;'"%?{\\é/=]*[a-z])?`)
		r := measured(name.Draw(t, "component"), float64(rapid.IntRange(1, 999).Draw(t, "executors")), rapid.Float64Range(0, 1e7).Draw(t, "cpu"))
		r.Streams, r.Others = []Stream{{name.Draw(t, "stream"), 0.5, 20}}, map[string]string{"my note": name.Draw(t, "note")}
		for _, format := range []string{ARFF, CSV} {
			read, err := Decode("p"+format, Encode(format, r.Component, []Row{r, r}))
			require.NoError(t, err)
			require.Equal(t, string(Encode(ARFF, "", []Row{r, r})), string(Encode(ARFF, "", read)), format)
		}
	})
}

func TestLibraryReplacesAPointAndLosesNothingElse(t *testing.T) {
	const class = "python ../split.py"
	library := Library(filepath.Join(t.TempDir(), "profiles"))
	var writers sync.WaitGroup
	for n := range 8 {
		writers.Go(func() { assert.NoError(t, library.Add(class, measured("a", float64(n+1), 10))) })
	}
	writers.Wait()
	require.NoError(t, library.Add(class, measured("a", 1, 30), measured("b", 1, 500)))
	rows, err := library.Rows(class)
	require.NoError(t, err)
	assert.Len(t, rows, 9)
	assert.InDelta(t, 500, Median(Closest(rows, "other", "b"), (*Row).Micros), 0)
	assert.Len(t, Closest(rows, "other", "c"), 9)
	classes, err := library.Classes()
	require.NoError(t, err)
	assert.Equal(t, []string{class}, classes)

	require.NoError(t, os.WriteFile(library.path(class, ARFF), []byte("edited"), 0o644))
	require.Error(t, library.Add(class, rows[0]))
	content, _ := os.ReadFile(library.path(class, ARFF))
	assert.Equal(t, "edited", string(content))
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(thesisARFF), true)
	f.Add(Encode(CSV, "", []Row{measured("a", 1, 2)}), false)
	f.Fuzz(func(t *testing.T, content []byte, arff bool) {
		if rows, err := Decode(map[bool]string{true: "p.arff", false: "p.csv"}[arff], content); err == nil {
			again, err := Decode("p.arff", Encode(ARFF, "p", rows))
			require.NoError(t, err)
			require.Len(t, again, len(rows))
		}
	})
}
