package doctor

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		report := Examine(t.Context(), home, settings.Source{StormHome: home.Dir}, time.Now())
		assert.True(t, report.Failed())
		assert.Contains(t, fmt.Sprint(report.Findings), cause)
	}
}
