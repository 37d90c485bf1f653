package host

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/stormvane/stormvane/plugins/internal/protocol"
)

const (
	// The log takes a stack trace at once, and then a line a second.
	loggedAtOnce, loggedPerSec = 100, 1
	// More than this is a flood. Merely reading it would take CPU from Nimbus.
	bytesAtOnce, bytesPerSec = 1 << 20, 64 << 10
	longestLine              = 4 << 10
)

var errFlood = errors.New("it flooded its output with over 1 MiB")

// output takes what a plugin prints. It picks out the handshake, and logs a bounded part of the rest.
type output struct {
	log *slog.Logger
	// end is told what is wrong with the output.
	end       func(error)
	handshake chan string

	mutex        sync.Mutex
	lines, bytes *rate.Limiter
	// last is the line that best says why the plugin ended.
	last                      string
	greeted, dropped, crashed bool
	streams                   []*stream
}

func newOutput(log *slog.Logger, end func(error)) *output {
	return &output{
		log: log, end: end, handshake: make(chan string, 1),
		lines: rate.NewLimiter(loggedPerSec, loggedAtOnce), bytes: rate.NewLimiter(bytesPerSec, bytesAtOnce),
	}
}

// stream is one of the ways in which output arrives. Each has its own unfinished line.
type stream struct {
	*output
	mayGreet bool
	line     []byte
}

func (o *output) stream(mayGreet bool) io.Writer {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.streams = append(o.streams, &stream{output: o, mayGreet: mayGreet})
	return o.streams[len(o.streams)-1]
}

func (s *stream) Write(content []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.bytes.AllowN(time.Now(), len(content)) {
		s.end(errFlood)
		return 0, errFlood
	}
	for part := range bytes.Lines(content) {
		if s.line = append(s.line, part[:min(len(part), longestLine-len(s.line))]...); part[len(part)-1] == '\n' {
			s.finishLine()
		}
	}
	return len(content), nil
}

var handshakePattern = regexp.MustCompile(`^\d+\|(\d+)\|.*\|`)

func (s *stream) finishLine() {
	line := strings.TrimSpace(string(s.line))
	if s.line = s.line[:0]; line == "" {
		return
	}
	if s.mayGreet && !s.greeted {
		if match := handshakePattern.FindStringSubmatch(line); match != nil {
			if match[1] != strconv.Itoa(protocol.Version) {
				s.end(fmt.Errorf("it speaks version %.9s of the plugin protocol, and this Stormvane speaks %d", match[1], protocol.Version))
			} else {
				s.handshake <- line
			}
			s.greeted = true
			return
		}
	}
	// Go says why it crashes first, and Python last.
	if line = protocol.Sentence(line); !s.crashed {
		s.last, s.crashed = line, !s.mayGreet && (strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: "))
	}
	if s.lines.Allow() {
		s.log.Info("a plugin printed", "line", line)
	} else if !s.dropped {
		s.dropped = true
		s.log.Warn("a plugin prints too much, so only a line a second is logged")
	}
}

// lastWords continue a sentence that says how the plugin ended.
func (o *output) lastWords() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, s := range o.streams {
		s.finishLine()
	}
	if o.last == "" {
		return ""
	}
	return fmt.Sprintf(", after printing %q", o.last)
}

// close is for when the process has ended, or never started.
func (o *output) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.greeted = true
	close(o.handshake)
}

// handshakeReader yields that one line, or nothing.
func (o *output) handshakeReader() io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		if line, ok := <-o.handshake; ok {
			_, _ = fmt.Fprintln(writer, line)
		}
		_ = writer.Close()
	}()
	return reader
}
