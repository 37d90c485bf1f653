//go:build linux

// Package sandbox runs a program so that nothing it starts outlives it and, where
// namespaces are allowed, nothing it starts can be reached from the network.
//
// The program runs three times over: outside, to wait; as an init that cleans up; and for real.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

const (
	stageVariable = "STORMVANE_SANDBOX"
	stageIsolated = "init-isolated"
	stagePlain    = "init-plain"
	stageInside   = "inside"

	// exitNoNamespace is how the init says that it got namespaces but could not set them up.
	exitNoNamespace = 97
	// firstExtraFile is the descriptor of a child's first ExtraFiles entry.
	firstExtraFile = 3
)

// Enter must be the first thing that the program does. It returns only inside the sandbox, with
// hostPorts ports that are free there and that the host reaches on its own loopback.
func Enter(hostPorts int) []int {
	var err error
	switch stage := os.Getenv(stageVariable); stage {
	case "":
		err = runOutside(hostPorts)
	case stageIsolated, stagePlain:
		err = runInit(stage == stageIsolated, hostPorts)
	default:
		var ports []int
		if ports, err = forwardHostPorts(hostPorts, Isolated()); err == nil {
			return ports
		}
	}
	fmt.Fprintln(os.Stderr, "sandbox:", err)
	os.Exit(1)
	return nil
}

// Isolated says whether the program has a network and mounts of its own, which it may change at will.
func Isolated() bool { return os.Getenv(stageVariable) == stageInside+stageIsolated }

func rerun(stage string, files []*os.File) *exec.Cmd {
	command := exec.Command("/proc/self/exe", os.Args[1:]...) //nolint:noctx // It ends with this process.
	command.Args[0] = os.Args[0]
	command.Env = append(os.Environ(), stageVariable+"="+stage)
	command.Stdin, command.Stdout, command.Stderr, command.ExtraFiles = os.Stdin, os.Stdout, os.Stderr, files
	return command
}

// runOutside returns only an error. Otherwise it exits as the program did.
func runOutside(hostPorts int) error {
	files, err := listenOnHost(hostPorts)
	if err != nil {
		return err
	}
	// The init learns of this process's end, however that comes, from the pipe's.
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		_ = held.Close()
	}()
	for _, namespaces := range namespaceChoices() {
		command := rerun(stageIsolated, append(files, lifeline))
		command.SysProcAttr = namespaces
		if namespaces == nil {
			fmt.Fprintln(os.Stderr, "No network namespace is allowed here, so Storm's daemons will listen on every address of this machine.")
			command = rerun(stagePlain, append(files, lifeline))
		}
		if err = command.Start(); err != nil {
			continue
		}
		if namespaces == nil {
			closeAll(files)
		}
		if err = command.Wait(); command.ProcessState.ExitCode() != exitNoNamespace {
			os.Exit(command.ProcessState.ExitCode() & 0xff)
		}
	}
	return errors.Join(errors.New("cannot start"), err)
}

// namespaceChoices lists what to try: as root, as root of a user namespace, and without.
func namespaceChoices() []*syscall.SysProcAttr {
	const flags = syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS
	return []*syscall.SysProcAttr{
		{Cloneflags: flags},
		{
			Cloneflags:  flags | syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: 0, HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: 0, HostID: os.Getgid(), Size: 1}},
		},
		nil,
	}
}

func inherited(count int) []*os.File {
	files := make([]*os.File, count)
	for i := range files {
		syscall.CloseOnExec(firstExtraFile + i)
		files[i] = os.NewFile(uintptr(firstExtraFile+i), "inherited")
	}
	return files
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
