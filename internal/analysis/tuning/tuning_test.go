package tuning

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func advise(content string, r Request) (*Advice, error) {
	m, err := Read("t.csv", []byte(content), Columns{})
	if err != nil {
		return nil, err
	}
	return m.Advise(r)
}

func mustAdvise(t require.TestingT, content string, r Request) *Advice {
	a, err := advise(content, r)
	require.NoError(t, err)
	return a
}

func suggested(a *Advice) (values []string) {
	for _, s := range a.Next {
		values = append(values, fmt.Sprint(s.Values))
	}
	return values
}

const clean = "acking,pending,Throughput+,Latency-\ntrue,100,1200.5,2.5\nfalse,100,1500,2\ntrue,100000,4000,80\n"

func spellings() map[string]string {
	return map[string]string{
		"German, with a caption and a total": "Throughput, March;;\r\n\r\nacking;pending;throughput (tuples/s);latency_ms\r\n" +
			"true;100;1.200,5;2,5\r\n;;;\r\nfalse;100;1500;2\r\ntrue;1,00E+05;4000;80\r\nTotal;;6700,5;\r\n",
		"indexed, reversed, with notes": ",acking,pending,Run,tuples/s,p99,notes\n0,true,1e5,3,\"4,000\",80,throughput rose\n" +
			"1,false,100,2,1500,2\n2,true,100.0,1,\"1,200.5\",2.5,\n",
		"a row of units":              "acking,pending,throughput,latency\n,,tuples/s,ms\ntrue,100,1200.5,2.5\nfalse,100,1500,2\ntrue,100000,4000,80\n",
		"units in cells":              "acking,pending,throughput,latency\ntrue,100,1200.5/s,2.5 ms\nfalse,100,1500/s,2ms\ntrue,100000,4000/s,80 ms\n",
		"tabs, and the results first": "\ufeffLatency\tTPS\tacking\tpending\n2.5\t1200.5\ttrue\t100\n2\t1500\tfalse\t100\n80\t4000\ttrue\t100 000",
	}
}

func TestEverySpellingGivesTheSameAdvice(t *testing.T) {
	request := Request{MaxLatency: 10, Next: 3}
	want := mustAdvise(t, clean, request)
	require.Len(t, want.Next, 3)
	for name, content := range spellings() {
		got := mustAdvise(t, content, request)
		assert.Equal(t, "[false 100]", fmt.Sprint(got.Best.Values), name)
		assert.Equal(t, want.Next, got.Next, name)
	}
}

func TestBadTablesAreNamedWithTheLineAndTheFix(t *testing.T) {
	for content, message := range map[string]string{
		"a,throughput\n1,5\n2,fast\n3,-4\n":              `t.csv:4: "throughput" holds no result`,
		"a,tps,latency\n1,5,9 ms\n2,6,1 s\n":             `t.csv:3: column 3 is not a number`,
		"a,throughput\n1,5k\n2,6k\n":                     `t.csv:2: "throughput" holds no result`,
		"a,throughput\n1,5\n1O,6\n":                      `t.csv:3: column 1 is not a number`,
		"a,b,throughput\n1,1,5\n2,,6\n":                  `t.csv:3: "b" is empty`,
		"a;throughput\n1;5\n2;1.234\n":                   `t.csv:3: column 2 may have decimals or thousands`,
		"a,throughput\n1,5\n2,1,5\n":                     `t.csv:3: the row has 3 cells`,
		"a,speed\n1,5\n":                                 `name it with --throughput-column. Its header is "a, speed"`,
		"a,throughput,p50 latency,p99 latency\n1,5,1,2":  `name one with --latency-column`,
		"a,a,throughput\n1,2,5\n":                        `two columns named "a"`,
		"throughput,latency\n1,5\n":                      `no column of settings`,
		"1,5\n2,6\n":                                     `has no header`,
		"a,throughput\n1,0\n2,\n":                        `has no row with "throughput" above 0`,
		"a,throughput\n1,5\n":                            `has no latencies to hold against the limit`,
		"a,throughput\n" + strings.Repeat("1,bad\n", 12): `and 2 more`,
	} {
		_, err := advise(content, Request{MaxLatency: 1})
		assert.ErrorContains(t, err, message)
	}
}

func TestNamedColumnsSettleDoubt(t *testing.T) {
	const content = "id,max_latency,cpu,speed,delay\n1,5,80,100,3\n2,5,90,200,4\n"
	m, err := Read("t.csv", []byte(content), Columns{Throughput: "Speed", Latency: "delay", Settings: []string{"id", "max latency"}})
	require.NoError(t, err)
	assert.Equal(t, Result{Values: Configuration{{Number: 2}, {Number: 5}}, Lines: []int{3}, Throughput: 200, Latency: 4}, m.Trials()[1])
}

func TestTheBestIsJudgedByAllItsRunsAndAKnownLatency(t *testing.T) {
	const content = "a,fixed,throughput,latency\n1,x,900,5\n1,x,100,5\n1,x,110,5\n2,x,200,8\n3,x,failed,1\n4,x,500,\nunlimited,x,300,50\n"
	a := mustAdvise(t, content, Request{MaxLatency: 8, Next: 1})
	assert.Equal(t, []int{5}, a.Best.Lines)
	for _, note := range []string{"Failed: line 6", "limit: line 7", `t.csv:8: a word`, "unknown effect: fixed"} {
		assert.Contains(t, strings.Join(a.Notes, "\n"), note)
	}
	a = mustAdvise(t, content, Request{MaxLatency: 2})
	assert.Nil(t, a.Best)
	assert.Equal(t, []int{2, 3, 4}, a.Nearest.Lines)
}

func TestWhereCandidatesComeFrom(t *testing.T) {
	for content, want := range map[string][]string{
		"a,b,throughput\nx,y,\nx,z,5\nx,z,\n":              {"[x y]"},
		"a,b,throughput\n1,1,5\n2,2,6\n4,4,7\n":            {"[1 2]", "[1 4]", "[2 1]", "[2 4]", "[4 1]", "[4 2]"},
		"workers,throughput\n1,5\n2,9\n4,15\n8,20\n":       {"[3]", "[6]", "[12]"},
		"share,throughput\n0.5,5\n0.9,9\n":                 {"[0.25]", "[0.7]"},
		"switch,gc,throughput\n0,G1,5\n1,G1,9\n1,ZGC,12\n": {"[0 ZGC]"},
	} {
		assert.ElementsMatch(t, want, suggested(mustAdvise(t, content, Request{Next: 6})), content)
	}
}

func TestAHugeGridIsSampled(t *testing.T) {
	content := "throughput"
	for setting := range 70 {
		content += fmt.Sprint(",s", setting)
	}
	a := mustAdvise(t, content+"\n5"+strings.Repeat(",1", 70)+"\n6"+strings.Repeat(",2", 70), Request{Next: 2})
	assert.Len(t, a.Next, 2)
	assert.LessOrEqual(t, a.Candidates, mostCombinations)
}

func TestSuggestionsLeadToTheBestWithinTheLimit(t *testing.T) {
	measure := func(a, b float64) string {
		if a+b < 5 {
			return fmt.Sprintf("%v,%v,0,\n", a, b)
		}
		return fmt.Sprintf("%v,%v,%v,%v\n", a, b, 100*a*math.Exp(-math.Pow(math.Log(b/7), 2)), 10*a)
	}
	content := "a,b,throughput,latency\n" + measure(1, 1) + measure(20, 2) + measure(3, 20) + measure(18, 15)
	for i := range 400 {
		content += fmt.Sprintf("%d,%d\n", 1+i/20, 1+i%20)
	}
	request := Request{MaxLatency: 125, Next: 4, Seed: 1}
	for range 5 {
		for _, s := range mustAdvise(t, content, request).Next {
			content += measure(s.Values[0].Number, s.Values[1].Number)
		}
	}
	assert.Equal(t, "[12 7]", fmt.Sprint(mustAdvise(t, content, request).Best.Values))
}

func TestTheOrderOfRowsDecidesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := append(rapid.SliceOfN(rapid.StringMatching(`[0-4],(x|y|3),([0-9]|),[0-9]`), 0, 5).Draw(t, "rows"), "9,x,5,1")
		ask := func(rows []string) *Advice {
			return mustAdvise(t, "a,b,throughput,latency\n"+strings.Join(rows, "\n"), Request{MaxLatency: 4, Next: 3})
		}
		first, second := ask(rows), ask(rapid.Permutation(rows).Draw(t, "order"))
		require.Equal(t, first.Best.Values, second.Best.Values)
		require.Equal(t, first.Next, second.Next)
	})
}

func TestTheOrderOfColumnsDecidesNothing(t *testing.T) {
	first := mustAdvise(t, "a,b,c,tps\n1,1,1,5\n2,2,2,9\n4,3,1,7\n", Request{Next: 4})
	second := mustAdvise(t, "b,c,a,tps\n1,1,1,5\n2,2,2,9\n3,1,4,7\n", Request{Next: 4})
	assert.Equal(t, []string{"b", "c", "a"}, second.Settings)
	second.reorder([]int{2, 0, 1})
	assert.Equal(t, first, second)
}

func FuzzAdvise(f *testing.F) {
	f.Add(clean)
	for _, content := range spellings() {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		a, err := advise(content, Request{Next: 2})
		if err != nil {
			require.ErrorContains(t, err, "t.csv")
			return
		}
		_, err = json.Marshal(a)
		require.NoError(t, err)
		for _, s := range a.Next {
			require.True(t, s.Throughput.Low <= s.Throughput.Value && s.Throughput.Value <= s.Throughput.High)
		}
	})
}
