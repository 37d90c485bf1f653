package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/proc"
)

// Stormvane runs the built command line against the lab's Storm home, and returns all that it printed.
func (l *Lab) Stormvane(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, l.artifacts.Stormvane, args...)
	command.Env = append(os.Environ(), "STORM_HOME="+l.Home, "STORM_CONF_DIR=")
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("stormvane %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// OptimizerPID is the process that the shim runs now, or 0.
func (l *Lab) OptimizerPID() int {
	children := proc.Children(l.nimbus.process.Pid)
	if i := slices.IndexFunc(children, proc.Alive); i >= 0 {
		return children[i]
	}
	return 0
}

// WorkerPIDs maps the port of each live worker of a topology to its JVM's process id.
func (l *Lab) WorkerPIDs(topologyID string) map[string]int {
	pids := map[string]int{}
	artifacts := filepath.Join(l.LogDir(), "workers-artifacts", topologyID)
	ports, _ := os.ReadDir(artifacts)
	for _, port := range ports {
		content, _ := os.ReadFile(filepath.Join(artifacts, port.Name(), "worker.pid"))
		if pid, err := strconv.Atoi(strings.TrimSpace(string(content))); err == nil && proc.Alive(pid) {
			pids[port.Name()] = pid
		}
	}
	return pids
}
