// Package doctor checks that a Storm home will start with Stormvane, and that a running one is well.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
)

// Level is how bad a finding is.
type Level string

// The levels. Only Fail makes the check as a whole fail.
const (
	OK   Level = "ok"
	Note Level = "note"
	Warn Level = "warn"
	Fail Level = "fail"
)

// Finding is the result of one check.
type Finding struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
}

// Report holds the findings for one Storm home.
type Report struct {
	Findings []Finding `json:"findings"`
}

// Failed says whether any finding is a failure.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Level == Fail })
}

func (r *Report) add(level Level, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{Level: level, Text: fmt.Sprintf(format, args...)})
}

// Values reads Nimbus's settings.
type Values func(stormhome.Home) (map[string]string, error)

// Examine changes nothing. The source lacks only the values.
func Examine(ctx context.Context, home stormhome.Home, read Values, source settings.Source, now time.Time) *Report {
	r := &Report{}
	values, err := read(home)
	if err != nil {
		r.add(Fail, "%v", err)
		return r
	}
	r.checkStorm(home.Version())
	if class := values[stormhome.KeyScheduler]; class != stormhome.SchedulerClass {
		r.add(Fail, "%s names %s, not Stormvane: run `stormvane install`, or repeat here the settings that Nimbus gets with -c.",
			home.ConfFile, cmp.Or(class, "no scheduler"))
		return r
	}
	r.add(OK, "Nimbus's settings name Stormvane as the scheduler.")
	source.Values = values
	config := settings.Parse(source)
	for _, problem := range config.Problems {
		r.add(Fail, "%s", problem)
	}
	r.checkStormSettings(config, values)
	r.checkFiles(ctx, home, config)
	r.checkPlugin(config, values)
	if reminder := stormhome.OtherNimbuses(values); reminder != "" {
		r.add(Warn, "%s", reminder)
	}
	r.checkRunning(ctx, config, values, now)
	return r
}

func (r *Report) checkStorm(version stormhome.StormVersion) {
	switch {
	case version.TooOld():
		r.add(Fail, "%s", version.Doubt())
	case version.Doubt() != "":
		r.add(Warn, "%s", version.Doubt())
	default:
		r.add(OK, "Storm %s is supported.", version.Text)
	}
}
