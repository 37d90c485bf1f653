// Command benchreports measures what it costs the optimizer to absorb the reports of thousands of simulated workers.
package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-resty/resty/v2"

	"github.com/stormvane/stormvane/bridge"
	"github.com/stormvane/stormvane/integration/internal/proc"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	interval = 10 * time.Second
	// settling is long enough for every topology to be judged, so that the policy's searches are part of what is measured.
	settling, measuring = 7 * interval, 9 * interval
)

var profilePath string

func main() {
	log.SetFlags(0)
	workers := flag.Int("workers", 5000, "how many report")
	flag.StringVar(&profilePath, "profile", "", "write the optimizer's CPU profile to this `file`")
	isOptimizer := flag.Bool("optimizer", false, "be the process that is measured")
	flag.Parse()
	run := measure
	if *isOptimizer {
		run = serve
	}
	if err := run(context.Background(), cluster(max(1, *workers))); err != nil {
		log.Fatal(err)
	}
}

// cluster has one topology with a fifth of the workers, and others of at most 100. A worker has six executors, each of
// another component, and sends to every task of five of them.
func cluster(workers int) *scheduler.Snapshot {
	const slots, components, small = 4, 6, 100
	s := clustertest.Cluster((workers+slots-1)/slots, slots)
	for placed, size := 0, max(1, workers/5); placed < workers; size = min(small, workers-placed) {
		t := clustertest.Chain(fmt.Sprint("t", len(s.Topologies)), size, size, size, size, size, size, size)
		for w := range size {
			var tasks []int
			for c := range components {
				tasks = append(tasks, c*size+w+1)
			}
			t.Workers = append(t.Workers, clustertest.Worker(s.Supervisors[placed%len(s.Supervisors)].ID, placed/len(s.Supervisors), tasks...))
			placed++
		}
		for c := 1; c < components; c++ {
			t.Components[c].Inputs[0].Grouping = scheduler.Fields
		}
		s.Topologies = append(s.Topologies, t)
	}
	return s
}

func measure(ctx context.Context, s *scheduler.Snapshot) error {
	workers := 0
	for _, t := range s.Topologies {
		workers += len(t.Workers)
	}
	child := exec.CommandContext(ctx, "/proc/self/exe", "-optimizer", "-workers", strconv.Itoa(workers), "-profile",
		profilePath)
	child.Stderr = os.Stderr
	lifeline, errIn := child.StdinPipe()
	output, errOut := child.StdoutPipe()
	if err := errors.Join(errIn, errOut, child.Start()); err != nil {
		return err
	}
	var at endpoints
	if err := json.NewDecoder(output).Decode(&at); err != nil {
		return err
	}
	var sent atomic.Int64
	started := 0
	for i := range s.Topologies {
		for _, w := range s.Topologies[i].Workers {
			delay := interval * time.Duration(started) / time.Duration(workers)
			time.AfterFunc(delay, func() { log.Fatal(simulate(ctx, at, &s.Topologies[i], w, &sent)) })
			started++
		}
	}
	time.Sleep(settling)
	began, cpu, before := time.Now(), proc.CPUTime(child.Process.Pid), sent.Load()
	for time.Since(began) < measuring {
		time.Sleep(15 * time.Second)
		if _, err := get(ctx, at.HTTP+"/metrics"); err != nil {
			return err
		}
	}
	secs := time.Since(began).Seconds()
	cores, rate := (proc.CPUTime(child.Process.Pid)-cpu).Seconds()/secs, float64(sent.Load()-before)/secs
	complete, err := completeTopologies(ctx, at)
	if err != nil {
		return err
	}
	fmt.Printf("%d workers of %d topologies sent %.0f reports a second, each over TLS on a connection of its own.\n", workers, len(s.Topologies), rate)
	var targets report.Targets
	targets.AtLeast("topologies measured whole and true", float64(complete), float64(len(s.Topologies)))
	targets.AtMost("cores", cores, 0.25)
	targets.AtMost("peak memory, MB", proc.PeakMemoryMB(child.Process.Pid), 500)
	if err := errors.Join(lifeline.Close(), child.Wait()); err != nil {
		return err
	}
	targets.Exit()
	return nil
}

const ratePerWorker = 5000

// simulate returns only an error.
func simulate(ctx context.Context, at endpoints, t *scheduler.Topology, w scheduler.Worker, sent *atomic.Int64) error {
	conn, err := (&tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}).DialContext(ctx, "tcp", at.Reports) //nolint:gosec // It is our own child.
	if err != nil {
		return err
	}
	client, err := bridge.NewReportClient(ctx, conn, token)
	load := clustertest.Steady{Rate: ratePerWorker * float64(len(t.Workers)), CPUMicros: []float64{10, 20, 40, 20, 10, 60}, HeldBack: true, Cores: 4}
	var last *exchange.Report
	for ticks := time.Tick(interval); err == nil; <-ticks {
		last = load.Advance(t, w, last, interval)
		_, err = client.Send(ctx, last)
		sent.Add(1)
	}
	return err
}

func completeTopologies(ctx context.Context, at endpoints) (complete int, err error) {
	body, err := get(ctx, at.HTTP+"/api/v1/status")
	var status api.Status
	if err == nil {
		err = json.Unmarshal(body, &status)
	}
	for _, t := range status.Topologies {
		if truth := ratePerWorker * float64(t.WorkerCount); t.Load != nil && t.Load.Rate > 0.99*truth && t.Load.Rate < 1.01*truth && t.Prediction.Measured {
			complete++
		}
	}
	return complete, err
}

var rest = resty.New().SetDisableWarn(true).SetAuthToken(token)

func get(ctx context.Context, url string) ([]byte, error) {
	response, err := rest.R().SetContext(ctx).Get(url)
	if err != nil {
		return nil, err
	}
	return response.Body(), nil
}
