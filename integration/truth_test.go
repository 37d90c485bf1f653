//go:build e2e

package integration

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// stormsTimeouts undoes the one that the lab changes. Those for workers and for ZooKeeper's sessions are Storm's anyway.
const stormsTimeouts = "nimbus.task.launch.secs: 120\n"

func TestFullEveryPageStaysTrueWhenThingsBreak(t *testing.T) {
	p := newPage(t)
	h := measured(t, lab.Options{Nodes: nodes(2, 3), Conf: quickScaling + stormsTimeouts})
	p.harness = h
	h.awaitRounds(1)
	h.cli("drain", lab.Host(1), "--apply", "--wait")
	h.submit("pair", 2, drainsFast(nil))
	h.submit("single", 1, drainsFast(nil))
	h.awaitRunning("pair")
	h.awaitRunning("single")
	h.cli("undrain", lab.Host(1), "--apply")
	require.NoError(t, p.Open(strings.TrimSpace(h.cli("dashboard"))))
	p.agreesWithNimbus("pair", "single")

	t.Log("drains")
	p.drains()
	h.submit("other", 1, drainsFast(nil))
	p.view("topologies", `pair\s+running`, `single\s+running`, `other\s+running`)
	t.Log("the optimizer is killed")
	p.optimizerKilled()
	t.Log("a node is lost")
	p.nodeLost()
	t.Log("Nimbus freezes, and is killed")
	p.nimbusGone()
}

// drains leaves all three workers on the second node, and both nodes open.
func (p *page) drains() {
	first, second := lab.Host(0), lab.Host(1)
	p.cli("drain", first, "--apply", "--pause", "10s")
	p.view("nodes", first+`\s[^\n]*\s*emptying\s+The admin drained it, and its workers are moving`)
	p.view("nodes", first+`\s[^\n]*\s*drained`)
	p.agreesWithNimbus("pair", "single")
	move := `\s+from ` + first + `:\d+ to ` + second + `:\d+\s+applied`
	p.view("history", `drain-2\.1`+move, `drain-2\.2`+move, `drain-2\.3`+move)

	p.cli("drain", second, "--force", "--apply")
	p.everyView("pair", `The drain of `+second+` is blocked.*Do not switch it off`)
	p.view("overview", `1 blocked`, `1 drained`)
	p.view("history", `drain-3\s+from `+second+`\s+blocked`)
	p.agreesWithNimbus("pair", "single")

	p.cli("undrain", second, "--apply")
	p.cli("undrain", first, "--apply")
	// The latest row is the first.
	p.view("history", `(?s)drain-2\s+to `+first+`\s+undrained.*drain-3\s+from `+second+`\s+called off.*drain-2\.1.*drain-2\s+from `+first+`\s+empty`)
}

func (p *page) optimizerKilled() {
	p.view("topology?name=pair", "pair running")
	// The page is asked far more often than it would by itself, as the gap is short.
	p.eval(`(seen = new Set(), asking = setInterval(() => {
		seen.add(document.body.innerText.slice(0, 600));
		document.dispatchEvent(new Event("visibilitychange"));
	}, 100))`)
	require.NoError(p.t, syscall.Kill(p.OptimizerPID(), syscall.SIGKILL))
	p.awaitRounds(8)
	seen := p.eval(`(clearInterval(asking), [...seen].join("\n"))`)
	assert.NotRegexp(p.t, "No topology|"+unreadable, seen)
	p.view("topologies", `pair\s+running`, `single\s+running`, `other\s+running`)
}

func (p *page) nodeLost() {
	lost := lab.Host(1)
	p.KillNode(1)
	p.view("topologies", `Workers of pair, single have stopped reporting from `+lost, `pair\s+silent\s+2\s+\d+\s+–`, `other\s+running`)
	p.view("overview", `Supervisors\s+1\s+[1-3] of 3 slots`, `1 lost`)
	assert.NotRegexp(p.t, `\d idle`, p.eval("document.body.innerText"))
	assert.Contains(p.t, p.cli("status"), "Warning: Nimbus has lost the supervisor of "+lost)
	p.everyView("pair", `Nimbus has lost the supervisor of `+lost+`\. Check the machine`)
	for _, name := range []string{"pair", "single"} {
		p.awaitTopology(name, "to leave the lost node", func(t lab.Topology) bool { return len(slotsOn(t, 1)) == 0 })
	}
	p.agreesWithNimbus("pair", "single", "other")
	p.view("nodes", fmt.Sprintf(`%s\s+lost\s+Nimbus has not listed its supervisor since \d`, lost))
}

func (p *page) nimbusGone() {
	require.NoError(p.t, p.SignalNimbus(syscall.SIGSTOP))
	p.everyView("other", `Nimbus has run no round since \d.*Check that it runs`, `Last round: ([3-9]\d|1\d\d) s ago|min ago`)
	p.view("nodes", `1 stale`)
	assert.NotContains(p.t, p.eval("document.body.innerText"), "metrics plugin")
	assert.Regexp(p.t, `(?s)Warning: Nimbus has run no round since.*other +stale`, p.cli("status"))
	_, err := p.Stormvane(p.t.Context(), "advice")
	require.ErrorContains(p.t, err, "no advice is known. Nimbus has run no round")

	p.KillNimbus()
	p.awaitText(`does not answer.*check that Nimbus runs`)
	p.view("energy", `Energy\s+This view cannot be shown`, `check that Nimbus runs`)
	assert.Equal(p.t, "Energy", p.eval(`document.querySelector("#tabs [aria-current]").textContent`))
}
