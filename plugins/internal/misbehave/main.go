// Command misbehave is a plugin for tests. The name of its file says what it does wrong. Under any other name it is flow and rate.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/plugins/sdk"
	"github.com/stormvane/stormvane/scheduler/scaling/rate"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

type fault string

func main() {
	name := fault(filepath.Base(os.Args[0]))
	switch name {
	case "wrong-version":
		fmt.Println("1|99|unix|/nowhere|grpc")
		time.Sleep(time.Hour)
	case "over-tcp":
		fmt.Println("1|1|tcp|127.0.0.1:1|grpc")
		time.Sleep(time.Hour)
	case "mute":
		time.Sleep(time.Hour)
	case "stillborn":
		fmt.Fprint(os.Stderr, "no licence")
		os.Exit(2)
	case "early-flood":
		flood()
	case "chatty":
		fmt.Println("hello before the handshake")
	case "no-kind":
		sdk.Serve(sdk.Plugin{})
	}
	// Every one has a child, which must not be left behind either.
	if err := exec.CommandContext(context.Background(), "sleep", "3600").Start(); err != nil {
		panic(err)
	}
	sdk.Serve(sdk.Plugin{Summary: "A plugin for tests", Strategy: name, Scaler: name})
}

func flood() {
	for {
		fmt.Print(strings.Repeat("flood ", 1000))
	}
}

func (f fault) Place(p *sdk.Problem) (sdk.Placement, error) {
	placement, err := flow.Strategy{}.Place(p)
	switch workers := placement.Workers; f {
	case "panic":
		panic("out of ideas")
	case "crash":
		go panic("beyond recovery")
		select {}
	case "exit":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "freeze":
		_ = syscall.Kill(0, syscall.SIGSTOP)
		time.Sleep(time.Hour)
	case "flood":
		flood()
	case "error":
		err = errors.New("the moon is\nfull")
	case "decline":
		err = fmt.Errorf("%w today", sdk.ErrNoRoom)
	case "unknown-node":
		workers[0].Node = len(p.Nodes) + 1<<32
	case "short":
		workers[0].Counts = workers[0].Counts[1:]
	case "one-node":
		for w := range workers {
			workers[w].Node = 0
		}
	case "twice":
		workers[0].Counts[0]++
	case "nothing":
		placement.Workers = nil
	case "huge":
		placement.Workers = make([]sdk.NewWorker, 1_000_000)
	case "wordy":
		placement.Reasons = strings.Split(strings.Repeat(strings.Repeat("\x1b\xff", 1000)+"|", 1000), "|")
	case "nosy":
		input, _ := os.Readlink("/proc/self/fd/0")
		placement.Reasons = append(os.Environ(), "input="+input)
	}
	return placement, err
}

func (f fault) Scale(s *sdk.Sizing) (sdk.Scaling, error) {
	answer, err := rate.Scaler{}.Scale(s)
	switch f {
	case "panic":
		panic("out of ideas")
	case "hang":
		time.Sleep(time.Hour)
	case "unknown-node":
		answer.Size.Executors["nobody"] = 1
	}
	return answer, err
}
