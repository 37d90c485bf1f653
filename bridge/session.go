package bridge

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime/debug"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormvane/stormvane/bridge/internal/wire"
)

const (
	// A stranger gets little memory and little time.
	maxHelloBytes = 4 << 10
	helloTimeout  = 2 * time.Second
	// The shim connects anew for each round, so a quiet connection has been abandoned.
	idleTimeout = 30 * time.Second

	frameHeaderBytes = 4
)

// session is one connection. It reads frames itself, because Thrift's own server
// has one size limit for everyone, no timeouts, and recovers no panics.
type session struct {
	server *Server
	conn   net.Conn

	welcomed    bool
	shimVersion string
	// frameBegan is when the current request's first bytes came, which starts its deadline.
	frameBegan time.Time
}

func (s *session) run(ctx context.Context) {
	defer func() { _ = s.conn.Close() }()
	processor := wire.NewOptimizerProcessor(s)
	for {
		frame, err := s.readFrame()
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			return
		}
		var reply []byte
		if err == nil {
			reply, err = s.process(ctx, processor, frame)
		}
		if err != nil {
			s.server.Log.Warn("refused a bridge request", "from", s.conn.RemoteAddr().String(), "error", err)
			reply = exceptionFrame(ctx, frame, err)
		}
		_ = s.conn.SetWriteDeadline(time.Now().Add(s.timeout()))
		if _, writeErr := s.conn.Write(reply); writeErr != nil || err != nil || !s.welcomed {
			return
		}
	}
}

func (s *session) timeout() time.Duration {
	if s.welcomed {
		return idleTimeout
	}
	return helloTimeout
}

func (s *session) readFrame() ([]byte, error) {
	_ = s.conn.SetDeadline(time.Now().Add(s.timeout()))
	var header [frameHeaderBytes]byte
	if _, err := io.ReadFull(s.conn, header[:]); err != nil {
		return nil, err
	}
	s.frameBegan = time.Now()
	size := binary.BigEndian.Uint32(header[:])
	if !s.welcomed && size > maxHelloBytes {
		return nil, fmt.Errorf("a connection starts with a framed hello of at most %d bytes, not %d", maxHelloBytes, size)
	}
	if size > MaxRequestBytes {
		return nil, fmt.Errorf("the request has %d bytes, over the limit of %d", size, MaxRequestBytes)
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(s.conn, frame); err != nil {
		return nil, fmt.Errorf("the request broke off before its %d bytes: %s", size, err.Error())
	}
	return frame, nil
}

func (s *session) process(ctx context.Context, processor thrift.TProcessor, frame []byte) (reply []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.server.Log.Error("a round panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the optimizer failed: %v", cause)
		}
	}()
	in := protocol(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(frame)})
	return framed(func(out thrift.TProtocol) error {
		// The processor also returns the refusals that it has already written as answers.
		if ok, cause := processor.Process(ctx, in, out); !ok {
			return fmt.Errorf("malformed request: %w", cause)
		}
		return nil
	})
}

func protocol(buffer *thrift.TMemoryBuffer) thrift.TProtocol {
	return thrift.NewTBinaryProtocolConf(buffer, &thrift.TConfiguration{
		MaxMessageSize: MaxRequestBytes, TBinaryStrictRead: new(true), TBinaryStrictWrite: new(true),
	})
}

// framed returns what write produces, behind its length.
func framed(write func(thrift.TProtocol) error) ([]byte, error) {
	buffer := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(make([]byte, frameHeaderBytes, 1024))}
	err := write(protocol(buffer))
	frame := buffer.Bytes()
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-frameHeaderBytes))
	return frame, err
}

// exceptionFrame answers under the request's name and number, as far as those can be read.
func exceptionFrame(ctx context.Context, request []byte, cause error) []byte {
	name, _, number, _ := protocol(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(request)}).ReadMessageBegin(ctx)
	frame, _ := framed(func(out thrift.TProtocol) error {
		return errors.Join(
			out.WriteMessageBegin(ctx, name, thrift.EXCEPTION, number),
			thrift.NewTApplicationException(thrift.PROTOCOL_ERROR, cause.Error()).Write(ctx, out))
	})
	return frame
}
