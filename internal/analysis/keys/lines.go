package keys

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	longestLine = 1 << 20
	// mostTitles is how many rows may stand above a header.
	mostTitles = 20
)

// SampleLines reads a record from each line to the end of the input, in memory that does not grow with it. The name is for messages.
func SampleLines(name string, input io.Reader, o Options) (Sample, error) {
	lines, ending, err := openText(input)
	if err != nil {
		return Sample{}, fmt.Errorf("%s: %w", name, err)
	}
	s := lineSampler{Options: o, name: name, reservoir: newReservoir(o.Size)}
	for number := int64(1); err == nil; number++ {
		var line []byte
		if line, err = lines.ReadSlice(ending); errors.Is(err, bufio.ErrBufferFull) {
			return Sample{}, fmt.Errorf("%s:%d is longer than 1 MiB: give one key or record on each line", name, number)
		} else if err != nil && !errors.Is(err, io.EOF) {
			return Sample{}, fmt.Errorf("cannot read %s: %w", name, err)
		}
		if len(bytes.TrimSpace(line)) > 0 && !s.take(line, number) {
			break
		}
	}
	if s.pick == nil && len(s.titles) > 0 {
		return Sample{}, fmt.Errorf("%s is not JSON, and has no column %s in its first lines", name, strings.Join(o.Fields, " and "))
	}
	return s.sample(name)
}

// openText tells the encoding and the line ending from the start of the input.
func openText(input io.Reader) (lines *bufio.Reader, ending byte, err error) {
	const enough = 64 << 10
	lines = bufio.NewReaderSize(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), longestLine)
	start, err := lines.Peek(enough)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, 0, err
	case bytes.IndexByte(start, 0) >= 0:
		return nil, 0, fmt.Errorf("%w: give one key or record on each line, and unpack a compressed file first", errBinary)
	case bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, '\r') >= 0:
		return lines, '\r', nil
	}
	return lines, '\n', nil
}

type lineSampler struct {
	Options
	*reservoir
	name   string
	pick   picker
	titles []string
}

// take says whether there is any point in going on.
func (s *lineSampler) take(line []byte, number int64) bool {
	if s.pick == nil {
		var isHeader bool
		if s.pick, isHeader = s.pickerFor(bytes.TrimRight(line, "\r\n")); s.pick == nil || isHeader {
			s.titles = append(s.titles, strings.TrimSpace(string(line)))
			return isHeader || len(s.titles) <= mostTitles
		}
	}
	if place := s.offer(); place != nil {
		if place.key, place.fault = s.key(s.pick, bytes.TrimRight(line, "\r\n")); place.fault != nil {
			place.fault = fmt.Errorf("%s:%d: %w", s.name, number, place.fault)
		}
	}
	return true
}
