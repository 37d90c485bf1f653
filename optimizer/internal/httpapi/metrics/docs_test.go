package metrics_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryMetricIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/reference/metrics.md")
	require.NoError(t, err)
	metric := regexp.MustCompile(`(?:s\.(?:gauge|counter|flag|ifKnown)\(|prefix \+ )"(\w+)"`)
	for _, file := range []string{"samples.go", "topologies.go", "metrics.go"} {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		names := metric.FindAllSubmatch(source, -1)
		require.NotEmpty(t, names)
		for _, name := range names {
			assert.Contains(t, string(page), "`"+string(name[1])+"`")
		}
	}
}
