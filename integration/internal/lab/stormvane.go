package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/stormvane/stormvane/integration/internal/proc"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/install/locate"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// Command is the built command line, aimed at the lab's Storm home.
func (l *Lab) Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, l.artifacts.Stormvane, args...)
	command.Env = append(os.Environ(), "STORM_HOME="+l.Home, "STORM_CONF_DIR=")
	if l.options.Image {
		command.Env = l.imageEnvironment()
	}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: l.user}
	return command
}

// Stormvane runs that, and returns all that it printed.
func (l *Lab) Stormvane(ctx context.Context, args ...string) (string, error) {
	output, err := l.Command(ctx, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("stormvane %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// Explain is what `stormvane explain --json` prints.
func (l *Lab) Explain(ctx context.Context, topology string, flags ...string) (api.Explanation, error) {
	return ask[api.Explanation](ctx, l, append([]string{"explain", topology}, flags...)...)
}

// Status is what `stormvane status --json` prints.
func (l *Lab) Status(ctx context.Context, flags ...string) (api.Status, error) {
	return ask[api.Status](ctx, l, append([]string{"status"}, flags...)...)
}

// History is what `stormvane history --json` prints.
func (l *Lab) History(ctx context.Context, args ...string) (api.History, error) {
	return ask[api.History](ctx, l, append([]string{"history"}, args...)...)
}

func ask[Reply api.View](ctx context.Context, l *Lab, args ...string) (view Reply, err error) {
	output, err := l.Stormvane(ctx, append(args, "--json")...)
	if err == nil {
		err = json.Unmarshal([]byte(output), &view)
	}
	return view, err
}

// Jump has the autoscaler give a topology those executors at once.
func (l *Lab) Jump(ctx context.Context, topology string, executors map[string]int) error {
	client, err := (&locate.Location{DataDir: l.DataDir()}).Connect()
	if err == nil {
		_, err = client.Scale(ctx, topology, api.ScaleRequest{Apply: true, Size: &scheduler.Size{Executors: executors}})
	}
	return err
}

// DataDir is the first optimizer's.
func (l *Lab) DataDir() string {
	if l.options.Image {
		return l.Path("data/stormvane")
	}
	return filepath.Join(l.Home, "storm-local", "stormvane")
}

// InstallPlugin follows the manual, before the lab starts: install, unpack the bundle, and switch the hooks on.
// Unless the lab's settings say otherwise, reports go to a free loopback port.
func (l *Lab) InstallPlugin(ctx context.Context) error {
	conf, err := os.ReadFile(l.ConfFile())
	if err == nil && !strings.Contains(string(conf), settings.KeyReports) {
		err = os.WriteFile(l.ConfFile(), fmt.Appendf(conf, "\n%s: \"127.0.0.1:%d\"\n", settings.KeyReports, FreePort()), 0o644)
	}
	if err == nil {
		_, err = l.Stormvane(ctx, "install", "--apply")
	}
	if err == nil {
		err = l.Unpack(ctx, l.DataDir())
	}
	if err == nil {
		_, err = l.Stormvane(ctx, "install", "--hooks", "--apply")
	}
	return err
}

// Unpack gives the supervisors the bundle in an optimizer's data folder.
func (l *Lab) Unpack(ctx context.Context, dataDir string) error {
	output, err := exec.CommandContext(ctx, "tar", "-xzf", filepath.Join(dataDir, bundle.ArchiveFile), "-C", l.Home).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot unpack the supervisor bundle: %w\n%s", err, output)
	}
	return nil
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

// Program is the flags that have `stormvane profile run` take the submission from the lab's jar. They go last.
func (l *Lab) Program(s Submission) []string {
	s, _ = l.withPerf(s)           // Left as it is, a bad submission fails in the program.
	argument, _ := json.Marshal(s) // Its conf is JSON already.
	return []string{"--jar", l.artifacts.Jar, "--main", "io.stormvane.internal.lab.Submit", "--", string(argument)}
}
