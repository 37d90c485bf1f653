package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/internal/api"
)

// runningFlags mean something only with --topology. Beside them, that takes only sharedAdviseFlags.
var (
	runningFlags      = []string{"topology", "bolt", "storm-home", "conf", "config", "data-dir"}
	sharedAdviseFlags = []string{"tasks", "json"}
)

// topologyAdvice is what `advise --topology` prints.
type topologyAdvice struct {
	Topology string        `json:"topology"`
	Inputs   []inputAdvice `json:"inputs"`
}

// inputAdvice has no figures while the input's keys are unknown.
type inputAdvice struct {
	skew.KeyedInput
	Scale skew.Scale  `json:"scale,omitzero"`
	Loads []skew.Load `json:"by_tasks,omitempty"`
}

// addTopologyAdvice has `advise` ask the optimizer where --topology is given. The command must have its other flags.
func addTopologyAdvice(command *cobra.Command, tasks *[]int) {
	var where location
	var topology, bolt string
	command.Flags().StringVar(&topology, "topology", "", "instead, go by the keys in the running topology of this `name`")
	command.Flags().StringVar(&bolt, "bolt", "", "with --topology: only the inputs of the bolt of this `name`")
	where.addOptimizerFlags(command)
	command.Example += "\n  stormvane advise --topology word-count --bolt count --tasks 8,16"
	onSample := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		err := checkAdviseSource(command, args)
		if err != nil {
			return badInput(err)
		}
		if !command.Flags().Changed("topology") {
			return onSample(command, args)
		}
		if !areTaskCounts(*tasks) {
			return badInput(errTaskCounts)
		}
		if topology == "" {
			return badInputf("--topology needs a name: `stormvane status` lists them")
		}
		client, err := where.Connect()
		if err != nil {
			return err
		}
		keyed, err := client.KeyedInputs(command.Context(), topology)
		if err != nil {
			return err
		}
		return shown(command, printTopologyAdvice)(adviseOnInputs(keyed, bolt, *tasks))
	}
}

func checkAdviseSource(command *cobra.Command, args []string) error {
	running := command.Flags().Changed("topology")
	var misplaced []string
	command.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(sharedAdviseFlags, flag.Name) && slices.Contains(runningFlags, flag.Name) != running {
			misplaced = append(misplaced, "--"+flag.Name)
		}
	})
	switch {
	case running && len(args) > 0:
		return errors.New("give a file or --topology, not both")
	case len(misplaced) == 0:
		return nil
	case running:
		return fmt.Errorf("--topology goes by the keys that the workers count, and takes no %s", strings.Join(misplaced, " or "))
	default:
		return fmt.Errorf("without --topology, there is no use for %s", strings.Join(misplaced, " or "))
	}
}

// adviseOnInputs fails unless the keys of some input are known. An empty bolt means all.
func adviseOnInputs(keyed api.KeyedInputs, bolt string, tasks []int) (topologyAdvice, error) {
	advice := topologyAdvice{Topology: keyed.Topology}
	var bolts []string
	for _, in := range keyed.Inputs {
		bolts = append(bolts, in.Bolt)
		if bolt == "" || in.Bolt == bolt {
			advice.Inputs = append(advice.Inputs, adviseOnInput(in, tasks))
		}
	}
	switch {
	case len(bolts) == 0:
		return advice, badInputf("%s has no stream that is grouped by fields or by partial keys", keyed.Topology)
	case len(advice.Inputs) == 0:
		return advice, badInputf("%s has no bolt %q with an input by fields or by partial keys: those that have one are %s",
			keyed.Topology, bolt, strings.Join(slices.Compact(bolts), ", "))
	case !slices.ContainsFunc(advice.Inputs, func(in inputAdvice) bool { return in.Keys != nil }):
		return advice, fmt.Errorf("the keys of %s are unknown, because %s", inputText(advice.Inputs[0].KeyedInput), advice.Inputs[0].Unknown)
	}
	return advice, nil
}

// adviseOnInput always includes the present number of tasks, the only one that is measured.
func adviseOnInput(in skew.KeyedInput, tasks []int) inputAdvice {
	advice := inputAdvice{KeyedInput: in}
	if in.Keys == nil {
		return advice
	}
	advice.Scale = in.Keys.Scale()
	counts := append(slices.Clone(tasks), in.Keys.Tasks)
	slices.Sort(counts)
	for _, n := range slices.Compact(counts) {
		advice.Loads = append(advice.Loads, in.Keys.At(n))
	}
	return advice
}

func inputText(in skew.KeyedInput) string {
	if in.Stream == "default" {
		return in.Bolt + " from " + in.From
	}
	return fmt.Sprintf("%s from %s on the stream %s", in.Bolt, in.From, in.Stream)
}

func printTopologyAdvice(p *page, advice topologyAdvice) {
	for _, in := range advice.Inputs {
		if in.Keys == nil {
			p.line("%s: its keys are unknown, because %s.", inputText(in.KeyedInput), in.Unknown)
		} else {
			printLiveKeys(p, in)
			printLiveLoads(p, in)
		}
		p.line("")
	}
	p.line("No key or hash leaves a worker, so a share with a range is an estimate: from the best placement of keys to the worst in twenty.")
}

func printLiveKeys(p *page, in inputAdvice) {
	k, grouping := in.Keys, "fields"
	if k.Partial {
		grouping = "partial keys"
	}
	p.line("%s, by %s: %d samples in the last %.0f s, of %.0f tuples a second.", inputText(in.KeyedInput), grouping, k.Samples, k.Secs, k.Rate)
	if k.HottestKey == nil {
		p.line("  No key has more than %.2g%% of the tuples, and the hottest of %d tasks gets %s.", 100*k.AtMost, k.Tasks, shareText(k.HottestTask))
		p.line("  It can keep at least %d executors busy.", in.Scale.Busy)
		return
	}
	p.line("  The hottest key has %s of the tuples, and the hottest of %d tasks gets %s.", shareText(*k.HottestKey), k.Tasks, shareText(k.HottestTask))
	p.line("  It can keep at most %d executors busy. Beyond %d, no number of them adds a quarter.", in.Scale.Busy, in.Scale.Useful)
}

func printLiveLoads(p *page, in inputAdvice) {
	rows, helped := [][]string{{"TASKS", "EVEN SHARE", "HOTTEST TASK BY FIELDS", "WITH PARTIAL KEYS", "THEIR GAIN"}}, []string(nil)
	for _, load := range in.Loads {
		tasks, gain := strconv.Itoa(load.Tasks), fmt.Sprintf("%.2f times", load.Fields.Estimate/load.PartialKey.Estimate)
		rows = append(rows, []string{tasks, shareText(1 / float64(load.Tasks)), estimateText(load.Fields), estimateText(load.PartialKey), gain})
		if load.PartialKeyHelps {
			helped = append(helped, tasks)
		}
	}
	p.table("  ", rows)
	switch counts := strings.Join(helped, ", "); {
	case in.Keys.Partial && counts == "":
		p.line("  A fields grouping would do nearly as well.")
	case in.Keys.Partial:
		p.line("  Its partial keys help with %s tasks.", counts)
	case counts == "":
		p.line("  Partial-key grouping would not help.")
	default:
		p.line("  Partial-key grouping would help with %s tasks. It splits each key over two, so a later bolt must merge their results.", counts)
	}
}

func estimateText(s skew.Share) string {
	if s.Measured {
		return shareText(s.Estimate) + " (now)"
	}
	return fmt.Sprintf("%s (%.1f to %.1f)", shareText(s.Estimate), 100*s.Low, 100*s.High)
}
