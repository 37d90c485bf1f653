//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// powerScript stands for a machine's power switch. It leaves its order in its folder, and ends once the test has carried that out.
const powerScript = `#!/bin/sh
cd "$(dirname "$0")"
echo "$1 $2" >>log
[ -e hang ] && exec sleep 600
touch "$1-$2"
while [ -e "$1-$2" ]; do sleep 0.2; done
`

// Workers settle for longer than it takes the tuples that a move loses to time out.
// The lab's disk and memory are shared with whatever else runs here. Its blacklist is Storm's default again.
const consolidationConf = `stormvane.metrics.interval.secs: 2
stormvane.action.settle.secs: 12
stormvane.action.cooldown.secs: 5
stormvane.scale.quiet.secs: 0
stormvane.autoscale: "off"
stormvane.forecast.step.secs: 4
stormvane.forecast.horizon.secs: 4
stormvane.consolidate: act
stormvane.consolidate.resources: [cpu]
stormvane.consolidate.spare.nodes: 0
stormvane.consolidate.stay.secs: 40
stormvane.consolidate.restart.cost.secs: 1
stormvane.consolidate.surplus.percent: 40
stormvane.consolidate.keep: [%[2]q]
stormvane.node.wake.secs: 20
stormvane.node.command.timeout.secs: 10
stormvane.node.release.command: [%[1]q, "off", "{host}"]
stormvane.node.wake.command: [%[1]q, "on", "{host}"]
storm.zookeeper.session.timeout: 6000
blacklist.scheduler.tolerance.count: 3
`

func (h *harness) awaitHost(stage, reason string) {
	h.t.Helper()
	h.await(fmt.Sprint("a host to be ", stage), func() error {
		status, err := h.status()
		if err == nil && !slices.ContainsFunc(status.Hosts, func(p api.HostPower) bool { return p.Stage == stage && strings.Contains(p.Reason, reason) }) {
			err = fmt.Errorf("they are %+v\n%s", status.Hosts, h.cli("explain", "--nodes"))
		}
		return err
	})
}

func TestFullIdleSupervisorIsReleasedAndWokenForARise(t *testing.T) {
	const cores, low, high = 0.75, 10, 320
	dir, second := t.TempDir(), lab.Host(1)
	in := func(name string) string { return filepath.Join(dir, name) }
	write := func(name, content string) { require.NoError(t, os.WriteFile(in(name), []byte(content), 0o755)) }
	write("power", powerScript)
	write("hang", "")
	write("rate", fmt.Sprint(low))
	node := lab.Node{Slots: 2, CPUPercent: 100 * cores}
	h := measured(t, lab.Options{Nodes: []lab.Node{node, node}, Conf: fmt.Sprintf(consolidationConf, in("power"), lab.Host(0))})
	if err := errors.Join(h.CapCPU(0, cores), h.CapCPU(1, cores)); err != nil {
		t.Skip("without a cap on each, the nodes cannot be told from the machine: ", err)
	}
	obey := func(order string, do func() error) {
		h.await("the order "+order, func() error {
			_, err := os.Stat(in(order + "-" + second))
			if err != nil {
				err = errors.New(h.cli("explain", "--nodes"))
			}
			return err
		})
		require.NoError(t, errors.Join(do(), os.Remove(in(order+"-"+second))))
	}
	keepsUp := func(rate float64, hosts int) {
		h.awaitMeasured("burner", scheduler.FromPlugin, func(e api.Explanation) error {
			if apart := e.Workers[0].Host != e.Workers[1].Host; apart != (hosts == 2) || e.Action != nil && e.Action.Stage != "kept" {
				return fmt.Errorf("its workers are %v, after %+v\n%s", e.Workers, e.Action, h.cli("explain", "--nodes"))
			}
			return within("the rate", e.Observation.Rate-e.Observation.FailRate, rate, 0.1)
		})
	}
	conf := drainsFast(lab.Set(lab.Set(nil, "lab.rate.file", in("rate")), "topology.workers", 2))
	lab.Set(conf, "topology.message.timeout.secs", 4)
	h.submitWorkload(lab.Submission{Name: "burner", Workload: "Burning", Executors: map[string]int{"numbers": 2, "burn": 2}, Conf: conf})

	t.Log("a release command that hangs")
	h.awaitHost("in use", "it did not end in 10s")
	assert.Contains(t, h.cli("status"), "Warning: Host "+second+": The release command failed")
	require.NoError(t, os.Remove(in("hang")))

	t.Log("one that works")
	obey("off", func() error {
		h.KillNode(1)
		return nil
	})
	h.awaitHost("released", "")
	keepsUp(low, 1)
	h.inBrowser(func(p *page) { p.view("nodes", `1 released`, second+`\s+released`) })
	h.await("Storm to blacklist it", func() error {
		if !strings.Contains(h.Log("nimbus"), "are blacklisted") {
			return errors.New("Nimbus has not logged that")
		}
		return nil
	})

	t.Log("a rise")
	write("rate", fmt.Sprint(high))
	obey("on", func() error { return errors.Join(h.StartNode(1), h.CapCPU(1, cores)) })
	keepsUp(high, 2)
	before := h.awaitRunning("burner")
	// That is six cooldowns, and several times what an action takes to begin.
	time.Sleep(30 * time.Second)
	h.requireUndisturbed(before)
	keepsUp(high, 2)
	orders, err := os.ReadFile(in("log"))
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("off %s\noff %[1]s\non %[1]s\n", second), string(orders), h.cli("history"))
	assert.Regexp(t, second+`\s+\S.*Wh\s+\S+ Wh\s+\d+ W, (modelled|measured)`, h.cli("energy"))
	t.Log(h.cli("history"), h.cli("explain", "--nodes"), h.cli("energy"))
}
