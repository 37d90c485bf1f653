// Command benchidp times a whole round that places 2,000 executors on 200 slots, with idp and with bat as its peer.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/bat"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

const laps = 51

func main() {
	s := clustertest.Cluster(50, 4)
	for i := range s.Supervisors {
		s.Supervisors[i].CPUPercent = []float64{100, 200, 400, 600}[i%4]
	}
	s.Topologies = []scheduler.Topology{clustertest.Chain("t", 200, 200, 900, 900)}
	strategies := map[string]scheduler.Strategy{idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{}}

	millis := map[string][]float64{}
	for range laps {
		for name := range strategies {
			began := time.Now()
			plan, err := scheduler.Round{Strategies: strategies, Default: name}.Run(s)
			millis[name] = append(millis[name], time.Since(began).Seconds()*1000)
			if err != nil || len(plan.Decisions[0].Start) != 200 {
				log.Fatalf("%s did not fill the 200 slots: %v", name, err)
			}
		}
	}
	for _, name := range []string{idp.Name, bat.Name} {
		fmt.Printf("%s  median %.2f ms, quartiles %.2f to %.2f, over %d rounds\n", name,
			report.Median(millis[name]), report.Quantile(millis[name], 0.25), report.Quantile(millis[name], 0.75), laps)
	}
	fmt.Printf("bat takes %.0f times as long as idp\n", report.Median(millis[bat.Name])/report.Median(millis[idp.Name]))
	var targets report.Targets
	targets.AtMost("idp's median in ms", report.Median(millis[idp.Name]), 10)
	targets.Exit()
}
