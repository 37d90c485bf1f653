package table

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/format/input"
)

// outline has each point's distance from the first, and its value.
func outline(points []Point) string {
	var words []string
	for _, p := range points {
		words = append(words, fmt.Sprintf("%g:%g", p.Time.Sub(points[0].Time).Minutes(), p.Value))
	}
	return strings.Join(words, " ")
}

const (
	twoHosts = "Series;Time;Value\nweb;2023-05-01 10:00;70\nweb;2023-05-01 10:10;80\nweb;2023-05-01 10:20;90\n" +
		"db;2023-05-01 10:00:09;1\ndb;2023-05-01 10:10:09;2\ndb;2023-05-01 10:20:09;3\n"
	partitions = "Time,0,1,2\n2023-05-01 10:00,1,20,300\n2023-05-01 10:10,2,,400\n2023-05-01 10:20,3,40,500\n"
	twoTopics  = `{"status":"success","data":{"resultType":"matrix","result":[` +
		`{"metric":{"__name__":"in","topic":"a"},"values":[[1700000000.5,"1.500"],[1700000060.5,"NaN"],[1700000120.5,"3"]]},` +
		`{"metric":{"__name__":"in","topic":"b"},"values":[[1700000000.5,"10"],[1700000060.5,"20"],[1700000120.5,"30"]]}]}}`
)

var exports = []struct {
	name, content string
	options       TraceOptions
	want          string
}{
	{"formatted values", "Time,in\n0,990 req/s\n60,1.1K req/s\n120,undefined\n180,2.5 Mil req/s\n", TraceOptions{}, "0:990 1:1100 3:2.5e+06"},
	{"formatted bytes", "Time;in\n0;512 B/s\n60;1,5 KiB/s\n", TraceOptions{}, "0:512 1:1536"},
	{"one of a long table", twoHosts, TraceOptions{Series: "db"}, "0:1 10:2 20:3"},
	{"series with different times add up", twoHosts, TraceOptions{Sum: true}, "0:71 10:82 20:93"},
	{"a number as a title", partitions, TraceOptions{Column: "2"}, "0:300 10:400 20:500"},
	{"a gap in one is a gap in the sum", partitions, TraceOptions{Sum: true}, "0:321 20:543"},
	{"numbered series", "time,partition,n\n0,0,1\n0,1,2\n60,0,3\n60,1,4\n", TraceOptions{Sum: true}, "0:3 1:7"},
	{"Prometheus, by a label", twoTopics, TraceOptions{Series: "a"}, "0:1.5 2:3"},
	{"Prometheus, added up", twoTopics, TraceOptions{Sum: true}, "0:11.5 2:33"},
	{"date and time apart", "Datum;Uhrzeit;n\n31.12.2023;23:30;1\n01.01.2024;00:15;2\n", TraceOptions{}, "0:1 45:2"},
	{"date and hour", "date,hour,n\n20231231,23,1\n20240101,0,2\n", TraceOptions{}, "0:1 60:2"},
	{"year, month and day", "year,month,day,hour,n\n2023,12,31,23,1\n2024,1,1,1,2\n", TraceOptions{}, "0:1 120:2"},
	{"a compact time of day", "date,time,n\n20231231,30,1\n20231231,1130,2\n", TraceOptions{}, "0:1 660:2"},
	{"days and hours as numbers", "day,hour,n\n0,23,1\n1,0,2\n", TraceOptions{}, "0:1 60:2"},
	{"compact months", "month,n\n202312,1\n202401,2\n", TraceOptions{}, "0:1 44640:2"},
	{"months by name", "month,n\nDec 2023,1\nJanuary 2024,2\n", TraceOptions{}, "0:1 44640:2"},
	{"the query's range in every row", "_start,_time,_value\n2024-01-01 00:00,2024-01-02 00:00,1\n2024-01-01 00:00,2024-01-02 00:05,2\n",
		TraceOptions{}, "0:1 5:2"},
	{"the time last", "load,seen_at\n5,1700000000\n6,1700000060\n", TraceOptions{}, "0:5 1:6"},
	{"numbers as titles, beside any word", "Period,0,1\n2024-01-01,1,2\n2024-01-02,3,4\n", TraceOptions{Column: "0"}, "0:1 1440:3"},
	{"compact days", "20230228,1\n20230301,2\n", TraceOptions{}, "0:1 1440:2"},
	{"compact minutes", "at,n\n202302282355,1\n202303010000,2\n", TraceOptions{}, "0:1 5:2"},
	{"row numbers", "n,observed,load\n1,1700000000,5\n2,1700000120,4\n", TraceOptions{Column: "load"}, "0:5 2:4"},
	{"row numbers without a title", ",at,load\n0,1700000000000,5\n1,1700000120000,4\n", TraceOptions{}, "0:5 2:4"},
	{"nanoseconds", "time,n\n1700000000000000000,5\n1700000120000000000,4\n", TraceOptions{}, "0:5 2:4"},
	{"hours", "load,Time (h)\n5,0\n4,1.5\n", TraceOptions{}, "0:5 90:4"},
	{"a rate per hour is no time", "step,calls per hour\n0,5\n60,4\n", TraceOptions{}, "0:5 1:4"},
	{"a named unit", "t,n\n0,5\n3,4\n", TraceOptions{TimeUnit: "m"}, "0:5 3:4"},
	{"a spreadsheet's dates", "t,n\n45000,5\n45000.041667,4\n", TraceOptions{TimeUnit: "spreadsheet"}, "0:5 60:4"},
	{"times of day", "time,n\n9:30,5\n10:00,4\n", TraceOptions{}, "0:5 30:4"},
	{"a named order", "t,n\n01/02/2024,5\n01/03/2024,4\n", TraceOptions{DateOrder: MonthFirst}, "0:5 1440:4"},
	{"a named decimal sign", "t\tn\n0\t870\n60\t2.100\n", TraceOptions{Decimal: DecimalComma}, "0:870 1:2100"},
	{"another column shows the decimal sign", "t\trate\tcpu\n0\t1.125\t100.5\n60\t2.375\t99\n", TraceOptions{}, "0:1.125 1:2.375"},
	{"summer time starts", "t,n\n2024-03-09 20:00,1\n2024-03-09 23:00,2\n2024-03-10 03:00,3\n2024-03-10 06:00,4\n", TraceOptions{},
		"0:1 180:2 360:3 540:4"},
	{"summer time ends", "t,n\n2024-10-27 01:30,1\n2024-10-27 02:00,2\n2024-10-27 02:30,3\n2024-10-27 02:00,4\n2024-10-27 02:30,5\n", TraceOptions{},
		"0:1 30:2 60:3 90:4 120:5"},
	{"zones by name", "t,n\n2024-10-27 02:00 CEST,1\n2024-10-27 02:00 CET,2\n", TraceOptions{}, "0:1 60:2"},
	{"quotes within a remark", "t,n,remark\n0,1,\"a, b\" c\n60,2,5\" disk\n120,3,\"two\nlines\"\n", TraceOptions{}, "0:1 1:2 2:3"},
	{"comments", "# by the minute, mostly\n# time,n\n0,1\n# restarted, twice\n60,2\n", TraceOptions{}, "0:1 1:2"},
}

func TestExportsOfLoadAreRead(t *testing.T) {
	for _, c := range exports {
		t.Run(c.name, func(t *testing.T) {
			trace, err := ParseTrace("t.csv", []byte(c.content), c.options)
			require.NoError(t, err)
			assert.Equal(t, c.want, outline(trace.Points))
		})
	}
}

func TestDoubtNamesWhatSettlesIt(t *testing.T) {
	for content, message := range map[string]string{
		twoHosts:   `t.csv:5: a second series starts, of 2: --series chooses among "web", "db"`,
		twoTopics:  `"in topic=a", "in topic=b"`,
		partitions: `--column chooses among "0", "1", "2"`,
		"t,who,n\n0,a,1\n7,b,9\n60,a,1\n67,b,9\n": `--series chooses among "a", "b"`,
		"t\tn\n0\t870\n60\t2.100\n":               `t.csv:3: column 2 may have decimals or thousands, in 2.100: say which with --decimal`,
		"t,n\n0,870\n60,2.100\n":                  `--decimal`,
		"t,n\n01-02-2024,5\n01-03-2024,4\n":       `t.csv:2: column 1 may start with the day or with the month: say which with --date-order`,
		"t,n\n0,5 req/s\n60,4 req/min\n":          `t.csv:3: column 2 is not a number in the unit of those above it`,
		"date,n\n14032024,1\n15032024,2\n":        `t.csv:2: column 1 may be a date`,
		"n,x\n5,1700000000\n6,1700000060\n":       `t.csv:2: column 2 may hold the times`,
		"t,a\n0,1\n60,1\nt,b\n7,9\n67,9\n":        `t.csv:4: column 1 is not a number`,
		",at,n\n0,0,5\n1,30,4\n":                  `--time-column`,
		"t,n\n23:30,5\n00:00,4\n":                 `t.csv:3: column 1 is not a later time of the same day`,
		"t,n\n20230227,1\n20230228,1\n20230229,2": `t.csv:4: column 1 is not a time`,
		"t,n,x\n0,1,\"a\n60,2,b\n":                `t.csv:2: column 3 opens a quote`,
		"t,n,x\n0,1,\"a\n60,2,b\"\n120,3,c\n":     `t.csv:2: column 3 opens a quote`,
		"t,n\n2024-01-01 10:00 IST,1\n":           `t.csv:2: column 1 is not a time`,
		`{"status":"error","error":"bad step"}`:   `an error from Prometheus: "bad step"`,
		`{"data":{"result":[{"value":[1,"2"]}]}}`: `/api/v1/query_range`,
	} {
		_, err := ParseTrace("t.csv", []byte(content), TraceOptions{})
		require.ErrorContains(t, err, message)
		assert.True(t, input.IsBad(err), message)
	}
}

func TestNotesSayWhatWasUsedAndLeftOut(t *testing.T) {
	trace, err := ParseTrace("t.csv", []byte("minute,in\n0,1K ops/s\n# paused\n1,null\n2,2K ops/s\nThe end\n"), TraceOptions{})
	require.NoError(t, err)
	assert.Equal(t, []string{
		`Times are from "minute", in minutes. Values are from "in", in ops/s.`,
		"Left out as comments: line 3.", "Left out as remarks: line 6.", "Without a value: line 4.",
	}, trace.Notes)
}

func TestDatesInManySpellings(t *testing.T) {
	want := time.Date(2024, 3, 14, 17, 5, 0, 0, time.UTC)
	for _, cell := range []string{
		"2024-03-14T18:05+01:00", "2024-03-14 12:05:00 -0500", "2024/3/14 17:05", "2024.03.14 17:05", "14.03.24 17:05", "14-Mar-2024 17:05",
		"14-Mar-24 5:05 pm", "Mar 14, 2024 @ 17:05:00.000", "March 14, 2024 5:05 PM", "Thu, 14 Mar 2024 17:05:00 GMT", "Thu Mar 14 17:05:00 2024",
		"14/Mar/2024:22:35:00 +0530", "20240314T170500Z", "2024-03-14 17:05:00 +0000 UTC", "3/14/2024, 5:05:00 PM", "2024-03-14 19:05:00+02",
	} {
		trace, err := ParseTrace("t.csv", []byte("t\tn\n"+cell+"\t1\n2025-01-01\t2\n"), TraceOptions{})
		require.NoError(t, err, cell)
		assert.Equal(t, want, trace.Points[0].Time.UTC(), cell)
	}
}

func FuzzTrace(f *testing.F) {
	for _, c := range exports {
		f.Add(c.content, c.options.Sum)
	}
	f.Fuzz(func(t *testing.T, content string, sum bool) {
		trace, err := ParseTrace("t.csv", []byte(content), TraceOptions{Sum: sum})
		if err != nil {
			require.True(t, input.IsBad(err), err)
			return
		}
		for i, p := range trace.Points[1:] {
			require.True(t, p.Time.After(trace.Points[i].Time))
		}
	})
}

func FuzzDate(f *testing.F) {
	for _, cell := range []string{"14-Mar-24 5:05 pm", "March 14th, 2024", "2024-Mar-14", "Thu, 14 Mar 2024 17:05:00 GMT", "20240314T1705Z"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		times, _ := parseTimes([]string{cell}, DayFirst)
		require.True(t, len(times) == 0 || times[0].Year() <= 10_000)
	})
}

func FuzzARFFAndTitledTables(f *testing.F) {
	f.Add("@relation r\n@attribute a numeric\n@attribute 'b c' string\n@data\n1,'x\\'y'\n?,z % remark\n")
	f.Add("Runs\n\nb;a\n\"x;\"\"y\";1\n#2;3\n")
	f.Fuzz(func(t *testing.T, content string) {
		fromARFF, _ := ReadARFF("t", []byte(content))
		titled, _ := ReadTitled("t", []byte(content), func(cell string) bool { return cell == "a" })
		for _, table := range []*Table{fromARFF, titled} {
			for i := 0; table != nil && table.Header != nil && i < len(table.Rows); i++ {
				require.Len(t, table.Rows[i].Cells, len(table.Header))
			}
		}
	})
}
