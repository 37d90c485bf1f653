package doctor

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/install/locate"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
)

func TestDoctorFailsWhatWouldKeepStormvaneFromScheduling(t *testing.T) {
	for conf, cause := range map[string]string{
		"a: [": "not valid YAML",
		"a: 1": "names no scheduler",
		"storm.scheduler: " + stormhome.SchedulerClass: "would exit at start",
	} {
		home := stormhome.Home{Dir: t.TempDir(), ConfFile: t.TempDir() + "/storm.yaml"}
		require.NoError(t, os.WriteFile(home.ConfFile, []byte(conf), 0o600))
		report := Examine(t.Context(), home, new(locate.Location).Values, settings.Source{StormHome: home.Dir}, time.Now())
		assert.True(t, report.Failed())
		assert.Contains(t, fmt.Sprint(report.Findings), cause)
	}
}

func TestDoctorNamesWhatSlowsGrowthOnlyWhereTheAutoscalerMayAct(t *testing.T) {
	findings := func(values map[string]string) string {
		var r Report
		r.checkStormSettings(settings.Parse(settings.Source{Values: values}), values)
		return fmt.Sprint(r.Findings)
	}
	assert.Equal(t, "[]", findings(nil))
	values := map[string]string{"stormvane.autoscale.ceiling": "act"}
	assert.Contains(t, findings(values), "no topology gets spare tasks")
	assert.Contains(t, findings(values), "task.refresh.poll.secs is 10")
	values[stormhome.KeyValidator], values[settings.KeyRefresh] = stormhome.ValidatorClass, "2"
	values["supervisor.monitor.frequency.secs"] = "1"
	assert.Equal(t, "[]", findings(values))
}
