//go:build linux

package sandbox

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stormvane/stormvane/integration/internal/proc"
)

// runInit adopts every orphan of the program, and kills them when it ends. It returns only an error.
func runInit(isolated bool, hostPorts int) error {
	if isolated && errors.Join(mountProc(), raiseLoopback()) != nil {
		os.Exit(exitNoNamespace)
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	// A terminal's signals reach the outer process too, which then closes the lifeline.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	files := inherited(hostPorts + 1)
	program := rerun(stageInside+os.Getenv(stageVariable), files[:hostPorts])
	if err := program.Start(); err != nil {
		return err
	}
	closeAll(files[:hostPorts])
	go func() {
		const grace = 10 * time.Second
		_, _ = io.Copy(io.Discard, files[hostPorts])
		_ = program.Process.Signal(syscall.SIGTERM)
		time.Sleep(grace)
		_ = program.Process.Kill()
	}()

	var status syscall.WaitStatus
	for ended := 0; ended != program.Process.Pid; {
		ended, _ = syscall.Wait4(-1, &status, 0, nil)
	}
	for children := proc.Children(os.Getpid()); len(children) > 0; children = proc.Children(os.Getpid()) {
		for _, pid := range children {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			_, _ = syscall.Wait4(pid, nil, 0, nil)
		}
	}
	os.Exit(status.ExitStatus() & 0xff)
	return nil
}

// mountProc makes /proc show the new process ids, which supervisors look their workers up by.
func mountProc() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	return unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
