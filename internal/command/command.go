// Package command runs the admin's commands that release and wake a host.
package command

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
)

// plainHost matters because a supervisor chooses its own name, which a program must not take for an option or a path.
var plainHost = regexp.MustCompile(`^[A-Za-z0-9][\w.:-]*$`)

// For puts the host into the arguments.
func For(template []string, host string) ([]string, error) {
	if len(template) == 0 {
		return nil, errors.New("it is no longer set")
	}
	if !plainHost.MatchString(host) {
		return nil, fmt.Errorf("%.80q is no host name to pass to a program", host)
	}
	words := []string{template[0]}
	for _, word := range template[1:] {
		words = append(words, strings.ReplaceAll(word, settings.HostMark, host))
	}
	return words, nil
}

// Run uses no shell. When the time is up, it kills the program with its children. An error has the end of what that printed.
func Run(ctx context.Context, words []string, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var output tail
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stdout, command.Stderr, command.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	// A daemon that the program starts may keep its output open.
	command.Cancel, command.WaitDelay = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }, time.Second
	err := command.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("it did not end in %s", timeout)
	}
	if said := strings.Join(strings.Fields(strings.ToValidUTF8(string(output), "")), " "); said != "" {
		return fmt.Errorf("%w, after printing %q", err, said)
	}
	return err
}

// tail keeps little, because it goes into the record.
type tail []byte

func (t *tail) Write(more []byte) (int, error) {
	const most = 200
	*t = append(*t, more...)
	*t = (*t)[max(0, len(*t)-most):]
	return len(more), nil
}
