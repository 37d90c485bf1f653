// Package proc reads Linux's process table.
package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// stat returns the fields of /proc/PID/stat that follow the name: state, parent, and so on.
func stat(pid int) []string { return fields(fmt.Sprintf("/proc/%d/stat", pid)) }

func fields(statFile string) []string {
	content, _ := os.ReadFile(statFile)
	return strings.Fields(string(content[bytes.LastIndexByte(content, ')')+1:]))
}

// Alive is false for a process that has ended, even if nobody has reaped it yet.
func Alive(pid int) bool {
	fields := stat(pid)
	return len(fields) > 0 && fields[0] != "Z"
}

// Children lists a process's children, ended ones included.
func Children(parent int) []int {
	entries, _ := os.ReadDir("/proc")
	var children []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if fields := stat(pid); len(fields) > 1 && fields[1] == strconv.Itoa(parent) {
				children = append(children, pid)
			}
		}
	}
	return children
}

// CPUTime is what a process has used so far, or zero if it is gone.
func CPUTime(pid int) time.Duration {
	// Linux derives the id of a process's CPU clock from its own.
	const schedulerClock = 2
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano())
}

// ThreadCPUTime is that of one of its threads, in steps of a hundredth of a second.
func ThreadCPUTime(pid, thread int) time.Duration {
	fields := fields(fmt.Sprintf("/proc/%d/task/%d/stat", pid, thread))
	// After the state and ten more fields come the user and the system time.
	if len(fields) <= 12 {
		return 0
	}
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * 10 * time.Millisecond
}

// PeakMemoryMB is the most that a process has had resident.
func PeakMemoryMB(pid int) float64 {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(content), "VmHWM:")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024
}
