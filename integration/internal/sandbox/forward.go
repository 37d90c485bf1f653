//go:build linux

package sandbox

import (
	"io"
	"net"
	"os"
)

func listenOnHost(count int) ([]*os.File, error) {
	files := make([]*os.File, count)
	for i := range files {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		files[i], err = listener.File()
		_ = listener.Close()
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// forwardHostPorts relays each of the host's listeners to the same port inside. A socket stays in the
// namespace where it was made, so the two do not clash. Without a namespace it just frees the ports.
func forwardHostPorts(count int, isolated bool) ([]int, error) {
	files := inherited(count)
	defer closeAll(files)
	ports := make([]int, count)
	for i, file := range files {
		listener, err := net.FileListener(file)
		if err != nil {
			return nil, err
		}
		address, _ := listener.Addr().(*net.TCPAddr)
		ports[i] = address.Port
		if isolated {
			go forward(listener, address)
		} else {
			_ = listener.Close()
		}
	}
	return ports, nil
}

func forward(listener net.Listener, to *net.TCPAddr) {
	for {
		outside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = outside.Close() }()
			inside, err := net.DialTCP("tcp", nil, to)
			if err != nil {
				return
			}
			defer func() { _ = inside.Close() }()
			go func() {
				_, _ = io.Copy(inside, outside)
				_ = inside.CloseWrite()
			}()
			_, _ = io.Copy(outside, inside)
		}()
	}
}
