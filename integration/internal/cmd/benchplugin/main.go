// Command benchplugin times a cold round with flow built in, and with flow as a plugin. It is that plugin too.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"sync"
	"time"

	"github.com/stormvane/stormvane/integration/internal/clusterfile"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/plugins/host"
	"github.com/stormvane/stormvane/plugins/sdk"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

func main() {
	if filepath.Base(os.Args[0]) == flow.Name {
		sdk.Serve(sdk.Plugin{Strategy: flow.Strategy{}})
		return
	}
	log.SetFlags(0)
	path := flag.String("cluster", "", "a cluster `file`, in place of a generated cluster")
	seed := flag.Uint64("seed", 1, "of the generated cluster")
	laps := flag.Int("laps", 101, "of one round each")
	flag.Parse()
	cluster, err := clusterfile.ReadOrGenerate(*path, *seed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cluster)
	r, err := race(cluster, max(1, *laps))
	if err != nil {
		log.Fatal(err)
	}
	for i, name := range []string{"built in", "as a plugin"} {
		fmt.Printf("%-12s median %.1f ms, quartiles %.1f to %.1f\n", name,
			report.Median(r.millis[i]), report.Quantile(r.millis[i], 0.25), report.Quantile(r.millis[i], 0.75))
	}
	fmt.Printf("The plugin placed %d topologies in each of %d laps.\n", r.calls/len(r.ratios), len(r.ratios))
	var targets report.Targets
	targets.AtMost("laps in which the plans differ", float64(r.differing), 0)
	targets.AtMost("the plugin's time ÷ the built-in's, median of the laps", report.Median(r.ratios), 1.25)
	targets.Exit()
}

type result struct {
	// millis holds the built-in's times, and then the plugin's.
	millis           [2][]float64
	ratios           []float64
	differing, calls int
}

// race lets the two take turns in going first. The plugin's time includes all that the host does for a round.
func race(cluster *clusterfile.Cluster, laps int) (r result, err error) {
	plugins, stop, err := hostSelf()
	if err != nil {
		return r, err
	}
	defer stop()
	contenders := [2]func(time.Time) map[string]scheduler.Strategy{
		func(time.Time) map[string]scheduler.Strategy {
			return map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}
		},
		func(began time.Time) map[string]scheduler.Strategy {
			return plugins.Strategies(began, began.Add(time.Hour))
		},
	}
	for lap := range laps {
		var plans [2]*scheduler.Plan
		for _, i := range []int{lap % 2, 1 - lap%2} {
			s := cluster.Snapshot()
			runtime.GC()
			began := time.Now()
			if plans[i], err = (scheduler.Round{Strategies: contenders[i](began), Default: flow.Name}).Run(s); err != nil {
				return r, err
			}
			r.millis[i] = append(r.millis[i], time.Since(began).Seconds()*1000)
		}
		if r.ratios = append(r.ratios, r.millis[1][lap]/r.millis[0][lap]); !reflect.DeepEqual(plans[0], plans[1]) {
			r.differing++
		}
	}
	statuses, err := plugins.Statuses()
	for _, s := range statuses {
		r.calls += s.Calls
	}
	return r, err
}

// hostSelf installs a copy of this program as the plugin.
func hostSelf() (plugins *host.Host, stop func(), err error) {
	dir, errDir := os.MkdirTemp("", "stormvane-bench-")
	self, errSelf := os.Executable()
	content, err := os.ReadFile(self)
	if err = errors.Join(errDir, errSelf, err); err == nil {
		err = os.WriteFile(filepath.Join(dir, flow.Name), content, 0o700)
	}
	if err != nil {
		return nil, nil, err
	}
	plugins = host.New(host.Folder{Path: dir, Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { plugins.Run(ctx) })
	return plugins, func() {
		cancel()
		running.Wait()
		_ = os.RemoveAll(dir)
	}, nil
}
