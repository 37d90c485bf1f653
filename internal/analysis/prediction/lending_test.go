package prediction

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAProfileIsLentOnlyToTheSameWork(t *testing.T) {
	const graph = `spouts: [{id: read, className: a.Read}]
bolts: [{id: light, className: %[1]s, %[2]s}, {id: heavy, className: %[1]s, %[3]s}]
streams: [{from: read, to: light, grouping: {type: SHUFFLE}}, {from: light, to: heavy, grouping: {type: SHUFFLE}}]`
	const one, other, plain = "constructorArgs: [[node, one.js]]", "constructorArgs: [[node, other.js]]", "parallelism: 1"
	const small, large = "properties: [{name: n, value: 1}]", "properties: [{name: n, value: 99}]"
	for _, c := range []struct{ name, class, light, heavy, measured, lacking string }{
		{"another script", "a.Run", one, other, "light", `of heavy \(a.Run, whose profile of light is not lent`},
		{"the same script", "a.Run", one, one, "light", ""},
		{"a script of another topology", "a.Run", one, one, "elsewhere", "of heavy .*, light"},
		{"a row that could be of either script", "a.Run", one, other, "", "need a component column"},
		{"a row that can only be of one script", "a.Run", one, one, "", ""},
		{"a wrapper whose script is unknown", "a.FluxShellBolt", plain, plain, "light", "of heavy"},
		{"Java with other properties", "a.Sum", small, large, "light", "of heavy"},
		{"Java that is built alike", "a.Sum", plain, plain, "light", ""},
		{"Java that was measured elsewhere", "a.Sum", small, large, "elsewhere", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			measured := row(1, 1, 100, 0)
			measured.Component = c.measured
			q := question(t, fmt.Sprintf(graph, c.class, c.light, c.heavy), fakeLibrary{"a.Read": {row(1, 1, 10, 0)}, c.class: {measured}})
			if _, err := newCosts(q.Subject, q.Library, 1); c.lacking == "" {
				assert.NoError(t, err)
			} else {
				assert.Regexp(t, c.lacking, err)
			}
		})
	}
}

func TestAMissingProfileIsNamedWithoutALibrary(t *testing.T) {
	q := question(t, keyed, nil)
	q.Library = nil
	_, err := Predict(q)
	assert.ErrorContains(t, err, "there is no profile of read (read, and no library is named")
}

func TestASearchReportsItsProgress(t *testing.T) {
	q := question(t, keyed, keyedProfiles)
	var shares []float64
	q.Placement, q.MostWorkers, q.Progress = Flow, 2, func(share float64) { shares = append(shares, share) }
	answer(t, q)
	assert.IsNonDecreasing(t, shares)
	assert.InDelta(t, 1, shares[len(shares)-1], 0)
}
