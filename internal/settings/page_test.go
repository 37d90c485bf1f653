package settings

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

// inForce fills in the defaults that a zero stands for.
func inForce(values map[string]string) Config {
	c := Parse(Source{Values: values, Strategies: []string{"flow"}})
	r := &c.Round
	r.Strategy, r.Evaluations = cmp.Or(r.Strategy, "flow"), cmp.Or(r.Evaluations, scheduler.DefaultEvaluations)
	r.MinWorkerHeapMB = cmp.Or(r.MinWorkerHeapMB, scheduler.DefaultMinWorkerHeapMB)
	return c
}

func TestSettingsPageHasTheKeysAndDefaultsOfTheCode(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	var keys []string
	literal := regexp.MustCompile("^([0-9.]+|true|false|`[^`]+`)$")
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z.]*stormvane\\.[a-z.]+)` \\| ([^|]+) \\|").FindAllStringSubmatch(string(page), -1) {
		key, value := row[1], row[2]
		if keys = append(keys, key); strings.HasPrefix(key, "stormvane.") && literal.MatchString(value) {
			assert.Equal(t, inForce(nil), inForce(map[string]string{key: strings.Trim(value, "`")}), "the default of %s is not %s", key, value)
		}
	}
	assert.ElementsMatch(t, append(Keys(), TopologyKeys()...), keys)
}
