package lab

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

// The addresses of a Network: two on this side, for the Nimbuses, and one beyond.
const (
	NearHost        = "10.77.0.1"
	NearStandbyHost = "10.77.0.2"
	FarHost         = "10.77.0.3"
)

// Network is a second network namespace, joined to the sandbox's by a virtual cable.
type Network struct{ holder *exec.Cmd }

// NewNetwork says what it lacks if it cannot make one. It never touches the machine's own network.
func NewNetwork(ctx context.Context) (*Network, error) {
	if !sandbox.Isolated() {
		return nil, errors.New("this user may not make a network namespace")
	}
	n := &Network{holder: exec.CommandContext(ctx, "sleep", "86400")}
	n.holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := n.holder.Start(); err != nil {
		return nil, fmt.Errorf("cannot make a network namespace: %w", err)
	}
	far := strings.Join(n.entry(), " ") + " "
	for _, line := range []string{
		fmt.Sprint("ip link add near type veth peer name far netns ", n.holder.Process.Pid),
		"ip address add " + NearHost + "/24 dev near", "ip address add " + NearStandbyHost + "/24 dev near", "ip link set near up",
		far + "ip address add " + FarHost + "/24 dev far", far + "ip link set far up", far + "ip link set lo up",
	} {
		words := strings.Fields(line)
		if output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
			n.Close()
			return nil, fmt.Errorf("`%s` failed, which needs iproute2, nsenter and a kernel with veth: %w %s", line, err, output)
		}
	}
	return n, nil
}

// entry is the start of a command that runs beyond the cable.
func (n *Network) entry() []string {
	return []string{"nsenter", "--net", "--target", strconv.Itoa(n.holder.Process.Pid)}
}

// Close removes it, once nothing runs there.
func (n *Network) Close() {
	_ = n.holder.Process.Kill()
	_ = n.holder.Wait()
}

const networkConf = `storm.zookeeper.servers: ["` + NearHost + `"]
nimbus.seeds: ["` + NearHost + `", "` + NearStandbyHost + `"]
`
