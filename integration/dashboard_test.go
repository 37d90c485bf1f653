//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/testkit/plugintest"
	"github.com/stormvane/stormvane/scheduler"
)

func TestFullDashboardShowsTheClusterAndCarriesOutApprovedAdvice(t *testing.T) {
	p := newPage(t)
	h := measured(t, lab.Options{Nodes: nodes(3, 2), Conf: quickScaling + "stormvane.forecast.step.secs: 2\nstormvane.consolidate: \"off\"\n"})
	p.harness = h
	plugintest.Install(t, "../plugins/examples/rstorm", h.Home+"/bin/plugins", "rstorm")
	h.awaitRounds(1)
	h.cli("drain", lab.Host(2), "--apply")
	h.submitWorkload(lab.Submission{
		Name: "orders", Workload: "Blocking", Rate: 150, BlockMillis: map[string]int{"a": 1, "b": 10, "c": 2},
		Tasks: map[string]int{"a": 4, "b": 8, "c": 4},
		Conf:  drainsFast(lab.Set(lab.Set(nil, "topology.workers", 2), "topology.stormvane.distribution", "spread")),
	})
	h.submitWorkload(lab.Submission{Name: "markup", Workload: "Markup", Rate: 20})

	t.Log("signing in, with the keyboard")
	require.NoError(t, p.Open(h.Addresses()[2][1]))
	p.awaitText("Sign in")
	p.press("wrong\r")
	p.awaitText("does not know that token")
	token, err := os.ReadFile(filepath.Join(h.DataDir(), "api.token"))
	require.NoError(t, err)
	p.press(regexp.MustCompile(`\s`).ReplaceAllString(string(token), "") + "\r")
	p.awaitText("Supervisors")
	refusedSignIn := p.Complaints()

	t.Log("each view, which fills by itself")
	p.view("overview", `Supervisors\s+3\s+3 of 6 slots`, `1 drained`, `orders\s+saturated\s+2\s+6\s+\d\d[.\d]*/s`, "Resize it: ")
	p.view("topology?name=orders", `orders saturated\s+It can do no more than \d+ tuples a second, limited by `,
		`Bottleneck`, `Headroom\s+none`, `Measured \d s ago`, `\d+% remote`, `leaves its worker, as measured`, `forecast by`,
		`the best sizes`, `b has too few executors`)
	p.view("nodes", lab.Host(2)+`\s[^\n]*\s*drained`, `orders 1 worker`, `\d+%`)
	// The driver types the slash as well, where a keyboard only moves the focus with it.
	p.press("/\b" + lab.Host(2))
	p.awaitText(`1 in all`)
	p.view("energy?by=host", lab.Host(0)+`\s.*\d W\s+(modelled|measured)`)
	p.view("plugins", `rstorm\s[\s\S]*running`, `orders\s+metrics plugin\s+100%`)

	p.view("topology?name=markup", "<b>bold</b>")

	t.Log("on a phone")
	for _, place := range allViews("orders") {
		p.view(place)
		p.fitsAPhone()
	}

	t.Log("dismissing and approving")
	p.tabTo("Advice")
	p.press("\r")
	p.view("advice", `Resize it: .*b 1 → \d`, `Up to 2 of 2 workers would restart`)
	p.decide("Dismiss", "is dismissed until")
	assert.NotContains(t, h.awaitOutput("The advice to autoscale it is dismissed until", "status"), "proposes")
	p.view("history", `dismissed the advice to autoscale`)
	require.Equal(t, 1, h.awaitRunning("orders").Executors()["b"])
	p.view("advice", "1 proposal")
	// On a busy machine the rate itself moves, and then the advice should.
	h.await("the advice to hold still", func() error {
		read := p.eval(`document.querySelector("[data-do=approve]")?.dataset.id`)
		h.awaitRounds(15)
		if now := h.cli("advice"); !strings.Contains(now, read) {
			return errors.New(now)
		}
		return nil
	})
	p.decide("Approve", "Action scale-2 on orders is ordered")
	p.awaitText(`orders scale-2 (ordered|checking)`)
	h.awaitTopology("orders", "to grow", func(t lab.Topology) bool { return t.Executors()["b"] > 1 })
	p.view("advice", `orders scale-2 kept`)
	p.view("history", `scale-2[^\n]*\s+kept`)
	h.awaitMeasured("orders", scheduler.FromPlugin, func(e api.Explanation) error {
		if e.Scaling.Mode != scheduler.Advise || e.Load.Rate < 140 {
			return fmt.Errorf("its mode is %s, and its rate %.0f", e.Scaling.Mode, e.Load.Rate)
		}
		return nil
	})

	t.Log("a goal")
	h.cli("scale", "orders", "--target", "150", "--apply")
	p.view("topology?name=orders", `orders running`, `Goal\s+150/s`, `Headroom\s+\d+% more\s+up to about`)
	assert.Equal(t, refusedSignIn, p.Complaints())
}

// decide tries again if the advice changes meanwhile, as it does while the measurements settle.
func (p *page) decide(button, outcome string) {
	p.t.Helper()
	p.await("the button "+button, func() error {
		if p.eval(`document.querySelector("[data-key=Dismissed] details")?.open`) == "false" {
			p.tabTo("1 proposal")
			p.press("\r")
		}
		if p.eval(`document.querySelector("[data-do=approve]")?.disabled`) != "false" {
			return errors.New(p.eval("document.body.innerText"))
		}
		p.eval(`document.getElementById("notice").hidden = true`)
		p.tabTo(button)
		p.press("\r")
		p.awaitText(outcome + "|Carry it out|nothing was done|Refused")
		if p.eval(`document.querySelector("dialog").open`) == "true" {
			require.NoError(p.t, p.Photograph("dialog"))
			p.press("\t\r")
			p.awaitText(outcome + "|nothing was done|Refused")
		}
		if notice := p.eval(`document.getElementById("notice").innerText`); !regexp.MustCompile(outcome).MatchString(notice) {
			return errors.New(notice)
		}
		return nil
	})
}
