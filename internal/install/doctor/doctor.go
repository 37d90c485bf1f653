// Package doctor checks that a Storm home will start with Stormvane, and that a running one is well.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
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

// Examine changes nothing. The source lacks only the values, which it reads.
func Examine(ctx context.Context, home stormhome.Home, source settings.Source, now time.Time) *Report {
	r := &Report{}
	conf, err := stormyaml.Read(home.ConfFile)
	if err != nil {
		r.add(Fail, "%v", err)
		return r
	}
	r.checkStorm(home.Version())
	if class := conf.Values[stormhome.KeyScheduler]; class != stormhome.SchedulerClass {
		r.add(Fail, "%s names %s, not Stormvane: run `stormvane install`.", conf.Path, cmp.Or(class, "no scheduler"))
		return r
	}
	r.add(OK, "%s names Stormvane as the scheduler.", conf.Path)
	source.Values = conf.Values
	config := settings.Parse(source)
	for _, problem := range config.Problems {
		r.add(Fail, "%s", problem)
	}
	r.checkStormSettings(config, conf.Values)
	r.checkFiles(ctx, home, config)
	r.checkPlugin(config, conf.Values)
	if reminder := stormhome.OtherNimbuses(conf.Values); reminder != "" {
		r.add(Warn, "%s", reminder)
	}
	r.checkRunning(ctx, config, conf.Values, now)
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
