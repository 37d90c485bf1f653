package table

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func series(content string) ([]Point, error) {
	trace, err := ParseTrace("t.csv", []byte(content), TraceOptions{})
	if err != nil {
		return nil, err
	}
	return trace.Points, nil
}

func spellings() map[string]string {
	const plain = "timestamp,value\n2014-07-13 00:00:00,1234.5\n2014-07-13 00:30:00,100000\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	return map[string]string{
		"plain": plain, "BOM": "\ufeff" + plain, "UTF-16": wide,
		"German, with a title":  "Fahrten, 2014;\r\n;\r\nZeit;Wert\r\n13.07.2014 00:00;1.234,5\r\n\r\n13.07.2014 00:30;1,00E+05\r\n",
		"tabs and no header":    "2014-07-13T02:00:00+02:00\t1234,5\n2014-07-13T00:30:00Z\t100 000",
		"American":              "when,trips\n7/13/2014 12:00 AM,\"1,234.5\"\n7/13/2014 12:30 AM,\"100,000\"\n",
		"seconds, with a gap":   "0,1234.5\n600,\n1200,NaN\n1800,1.00E+05\n",
		"months by name":        "t,v\n13 Jul 2014 00:00,1234.5\n13 July 2014 00:30,100000\n",
		"milliseconds":          "Time,load\n1405209600000,1234.5\n1405211400000,1e5\n",
		"newest first, indexed": ",host,time,load\n0,a,1800,100000\n1,a,0,1234.5\n2,a,0,1234.5\n",
	}
}

func TestEverySpellingGivesTheSameSeries(t *testing.T) {
	for name, content := range spellings() {
		points, err := series(content)
		require.NoError(t, err, name)
		require.Len(t, points, 2, name)
		assert.Equal(t, []float64{1234.5, 100_000}, []float64{points[0].Value, points[1].Value}, name)
		assert.Equal(t, 30*time.Minute, points[1].Time.Sub(points[0].Time), name)
	}
}

func TestDoubtStopsWithTheLineAndTheColumn(t *testing.T) {
	for content, message := range map[string]string{
		"t;v\n0;5\n60;1.234\n":                 `t.csv:3: column 2 may have decimals or thousands`,
		"t,v\n0,\"1,234\"\n60,5\n":             `t.csv:2: column 2 may have decimals or thousands`,
		"t;v\n0;1,5\n60;1.5\n":                 `t.csv:3: column 2 is not a number`,
		"t,v\n0,1,5\n60,2\n":                   `t.csv:2: the row has 3 cells`,
		"t,v\n0,many\n60,2\n":                  `t.csv:2: column 2 is not a number`,
		"t,v\n01/02/2024,1\n01/03/2024,2\n":    `t.csv:2: column 1 may start with the day`,
		"t,v\n41821.0,1\n41821.5,2\n":          `t.csv:2: column 1 may be seconds or a spreadsheet's date`,
		"t,v\n2024-01-01,1\nTotal,1\n":         `t.csv:3: column 1 is not a time`,
		"t,v\n2024-01-01,1\n2024-01-01,2\n":    `t.csv:3: 2024-01-01 00:00:00 has another value in line 2`,
		"t,a,b\n2024-01-01,1,2\n2024-01-02,2,": `t.csv:2: 2 columns`,
		"":                                     `t.csv has no row`,
	} {
		_, err := series(content)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzSeries(f *testing.F) {
	for _, content := range spellings() {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		points, err := series(content)
		if err != nil {
			require.ErrorContains(t, err, "t.csv")
		}
		for i, p := range points {
			require.False(t, math.IsNaN(p.Value) || math.IsInf(p.Value, 0))
			require.True(t, i == 0 || p.Time.After(points[i-1].Time))
		}
	})
}
