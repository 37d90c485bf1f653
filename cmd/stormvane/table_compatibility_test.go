package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/engines"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/format/table"
)

// These tests hold the readers to what the manual of commit 7bb5e0c calls readable.

func TestTracesOfTheFirstManualReadTheSame(t *testing.T) {
	const plain = "time,rate\n2014-07-13 00:30:00,1.5\n2014-07-13 01:00:00,100000\n"
	for name, content := range map[string]string{
		"commas": plain, "tabs": strings.ReplaceAll(plain, ",", "\t"), "UTF-16": encoded(plain, "UTF-16LE"),
		"RFC 3339":                   "time,value\n2014-07-13T02:30:00+02:00,1.5\n2014-07-13T01:00:00Z,100000\n",
		"seconds":                    "1405211400,1.5\n1405213200,100000\n",
		"titles and decimal commas":  "Load\n\ntime;load\n2014-07-13 00:30:00;1,5\n\n2014-07-13 01:00:00;1,00E+05\n",
		"settled by another row":     "time,load\n07/13/2014 00:30,1.5\n07/13/2014 01:00,\"100,000\"\n",
		"rate among several columns": "time,cpu,rate\n2014-07-13 00:30:00,7,1.5\n2014-07-13 00:45:00,7,\n2014-07-13 01:00:00,8,1.00E+05\n",
	} {
		trace, err := table.ParseTrace("t.csv", []byte(content), table.TraceOptions{})
		require.NoError(t, err, name)
		start := time.Date(2014, 7, 13, 0, 30, 0, 0, time.UTC)
		assert.Equal(t, []sample{{start.Unix(), 1.5}, {start.Unix() + 1800, 100_000}}, samplesOf(trace), name)
	}
}

func TestRunsOfTheFirstManualReadTheSame(t *testing.T) {
	const content = "Runs in May\n\n;id;date;workers;acking;score+;records per second;response time;notes\n;;;;;;1/s;ms;\n" +
		"0;1;2024-05-01;1;true;3;8200,5;41,5;\n1;2;2024-05-01;2;false;4;1,00E+04;44;x\n2;3;2024-05-01;2;false;4;12000;46;\n" +
		"3;4;2024-05-02;4;true;5;failed;;\n4;5;2024-05-02;4;false;5;99000;0;\n5;6;;unlimited;false;;n/a;;\n"
	status, output := stormvane(t, "predict", "--measurements", savedAs(t, "runs.csv", content), "--max-latency", "50", "--json")
	require.Zero(t, status, output)
	var advice struct{ Settings, Best, Candidates json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(output), &advice))
	assert.JSONEq(t, `["workers", "acking"]`, string(advice.Settings))
	assert.JSONEq(t, `{"values": [2, "false"], "lines": [6, 7], "failures": 0, "throughput": 11000, "latency": 45}`, string(advice.Best))
	assert.JSONEq(t, `1`, string(advice.Candidates))
}

func TestProfilesAndEnginesOfTheFirstManualReadTheSame(t *testing.T) {
	arff, err := os.ReadFile("../../internal/analysis/profiles/testdata/version-1.arff")
	require.NoError(t, err)
	rows, err := profiles.Decode("p.arff", arff)
	require.NoError(t, err)
	csv := profiles.Encode(profiles.CSV, "Class", rows)
	again, err := profiles.Decode("p.csv", csv)
	require.NoError(t, err)
	assert.Equal(t, string(csv), string(profiles.Encode(profiles.CSV, "Class", again)))

	cases, err := engines.Read("e.csv", []byte("distribution,cardinality,exponent,window_secs,winner\nuniform,1000,,5,storm\nzipf,50,1.125,1,flink\n"))
	require.NoError(t, err)
	assert.Equal(t, engines.Row{Case: engines.Case{Distribution: "zipf", Cardinality: 50, Exponent: 1.125, WindowSecs: 1}, Winner: "flink"}, cases[1])
}
