package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// quotaPeriodMicros is short, so that a capped node is a slow one, and not a fast one that stalls for most of each 100 ms.
	quotaPeriodMicros = 10_000
)

// CapCPU holds a supervisor, with the workers that it starts after the first call, to so many cores. Zero lifts the cap.
// It needs the right to make cgroups, which root has.
func (l *Lab) CapCPU(node int, cores float64) error {
	dir, made := l.cgroups[node]
	unified := exists(filepath.Join(cgroupRoot, "cgroup.controllers"))
	write := func(file, content string) error {
		return os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644)
	}
	if !made {
		parent := filepath.Join(cgroupRoot, "cpu")
		if unified {
			parent = cgroupRoot
		}
		var err error
		if dir, err = os.MkdirTemp(parent, "stormvane-lab-"); err != nil {
			return fmt.Errorf("cannot make a cgroup to cap a node's CPU, which usually needs root: %w", err)
		}
		if l.cgroups == nil {
			l.cgroups = map[int]string{}
		}
		// As in a container, the node's use of its CPU can then be read. Where both controllers share a mount, this exists already.
		if l.cgroups[node] = dir; !unified {
			_ = os.Mkdir(accountingTwin(dir), 0o755)
		}
	}
	// A supervisor that was started again has to join anew.
	pid := strconv.Itoa(l.supervisors[node].process.Pid)
	if err := write("cgroup.procs", pid); err != nil {
		return err
	}
	if twin := accountingTwin(dir); !unified && exists(twin) {
		if err := os.WriteFile(filepath.Join(twin, "cgroup.procs"), []byte(pid), 0o644); err != nil {
			return err
		}
	}
	quota, period := strconv.Itoa(int(cores*quotaPeriodMicros)), strconv.Itoa(quotaPeriodMicros)
	switch {
	case unified && cores == 0:
		return write("cpu.max", "max "+period)
	case unified:
		return write("cpu.max", quota+" "+period)
	case cores == 0:
		return write("cpu.cfs_quota_us", "-1")
	default:
		return errors.Join(write("cpu.cfs_period_us", period), write("cpu.cfs_quota_us", quota))
	}
}

func accountingTwin(dir string) string {
	return filepath.Join(cgroupRoot, "cpuacct", filepath.Base(dir))
}

func (l *Lab) removeCgroups() {
	for _, dir := range l.cgroups {
		// It is busy until the last killed worker is gone.
		_ = Await(context.Background(), "a cgroup to empty", func() error { return os.Remove(dir) })
		_ = os.Remove(accountingTwin(dir))
	}
	l.cgroups = nil
}
