package table

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
)

const longestLabels = 4 << 10

var startsLikeJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

type prometheusReply struct {
	Error string `json:"error"`
	Data  struct {
		Result []prometheusSeries `json:"result"`
	} `json:"data"`
}

type prometheusSeries struct {
	Metric map[string]string `json:"metric"`
	Values [][2]sampleText   `json:"values"`
}

// sampleText is a time, which Prometheus writes as a number, or a value, which it writes as a string.
type sampleText string

func (s *sampleText) UnmarshalJSON(text []byte) error {
	*s = sampleText(strings.Trim(string(text), `"`))
	return nil
}

// readPrometheus takes the reply of /api/v1/query_range, or the bare list that promtool prints. A row's line is its sample's number.
func readPrometheus(name, text string) (*Table, error) {
	const wanted = "JSON must be Prometheus's reply to /api/v1/query_range"
	// Each sample opens a bracket. Counting first keeps what is beyond the limits out of memory.
	if err := checkSize(name, strings.Count(text, "[")+strings.Count(text, "{"), 2*strings.Count(text, ",")); err != nil {
		return nil, err
	}
	var reply prometheusReply
	var err error
	if strings.TrimSpace(text)[0] == '[' {
		err = json.Unmarshal([]byte(text), &reply.Data.Result)
	} else {
		err = json.Unmarshal([]byte(text), &reply)
	}
	if err != nil {
		return nil, input.Badf("%s: %w. %s", name, err, wanted)
	} else if reply.Error != "" {
		return nil, input.Badf("%s holds an error from Prometheus: %.200q", name, reply.Error)
	}
	t := &Table{Header: []string{"time", "value", "series"}, Decimal: DecimalPoint, name: name}
	for _, series := range reply.Data.Result {
		labels := series.name()
		if len(labels) > longestLabels {
			return nil, input.Badf("%s has a series with more than %d KB of labels, the limit: query it with sum by (…)", name, longestLabels>>10)
		}
		for _, sample := range series.Values {
			t.Rows = append(t.Rows, Row{Line: len(t.Rows) + 1, Cells: []string{string(sample[0]), string(sample[1]), labels}})
		}
	}
	if len(t.Rows) == 0 {
		return nil, input.Badf("%s has no series of values over time. %s", name, wanted)
	}
	return t, nil
}

func (s prometheusSeries) name() string {
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(s.Metric)) {
		labels = append(labels, strings.TrimPrefix(key+"="+s.Metric[key], "__name__="))
	}
	return strings.Join(labels, " ")
}
