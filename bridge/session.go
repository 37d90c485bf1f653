package bridge

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormvane/stormvane/internal/daemon/relay"
)

const (
	// A stranger gets little memory.
	maxHelloBytes    = 4 << 10
	frameHeaderBytes = 4
)

// limits bound a session: the size of a request, and the silence before and after hello.
type limits struct {
	requestBytes int32
	hello, idle  time.Duration
}

// session is one connection. It reads frames itself, because Thrift's own server
// has one size limit for everyone, no timeouts, and recovers no panics.
type session struct {
	conn    net.Conn
	limits  limits
	log     *slog.Logger
	refused func(cause string)

	welcomed bool
	// frameBegan is when the current request's first bytes came, which starts its deadline.
	frameBegan time.Time
	// caller, once set, takes the connection over after the reply.
	caller net.Conn
}

func sameToken(given, wanted string) bool {
	return wanted != "" && subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) == 1
}

func (s *session) run(ctx context.Context, processor thrift.TProcessor) {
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
			s.refused(err.Error())
			reply = exceptionFrame(ctx, frame, err)
		}
		_ = s.conn.SetWriteDeadline(time.Now().Add(s.timeout()))
		_, writeErr := s.conn.Write(reply)
		if s.caller != nil {
			_ = s.conn.SetDeadline(time.Time{})
			relay.Join(s.conn, s.caller)
			return
		}
		if writeErr != nil || err != nil || !s.welcomed {
			return
		}
	}
}

func (s *session) timeout() time.Duration {
	if s.welcomed {
		return s.limits.idle
	}
	return s.limits.hello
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
	if size > uint32(s.limits.requestBytes) {
		return nil, fmt.Errorf("the request has %d bytes, over the limit of %d", size, s.limits.requestBytes)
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
			s.log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the optimizer failed: %v", cause)
		}
	}()
	in := limitedProtocol(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(frame)}, s.limits.requestBytes)
	return framed(func(out thrift.TProtocol) error {
		// The processor also returns the refusals that it has already written as answers.
		if ok, cause := processor.Process(ctx, in, out); !ok {
			return fmt.Errorf("malformed request: %w", cause)
		}
		return nil
	})
}

func protocol(buffer *thrift.TMemoryBuffer) thrift.TProtocol {
	return limitedProtocol(buffer, MaxRequestBytes)
}

func limitedProtocol(buffer *thrift.TMemoryBuffer, mostBytes int32) thrift.TProtocol {
	return thrift.NewTBinaryProtocolConf(buffer, &thrift.TConfiguration{
		MaxMessageSize: mostBytes, TBinaryStrictRead: new(true), TBinaryStrictWrite: new(true),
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
