package lab

import (
	"net"
	"os"
	"sync/atomic"
)

var portsTried atomic.Int64

// freePorts picks below the range that Linux gives to outgoing connections, because a
// slot's port lies unused for long, and one of those could take it meanwhile.
func freePorts(count int) []int {
	const first, span = 15000, 17000
	var ports []int
	for len(ports) < count {
		port := first + (os.Getpid()*211+int(portsTried.Add(1)))%span
		if listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}); err == nil {
			_ = listener.Close()
			ports = append(ports, port)
		}
	}
	return ports
}

// FreePort is a port that no lab of this process uses.
func FreePort() int { return freePorts(1)[0] }
