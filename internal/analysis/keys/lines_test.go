package keys

import (
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func options(fields ...string) Options {
	return Options{Size: 1000, Fields: fields, Types: []Type{String}}
}

func texts(s Sample) (texts []string) {
	for _, key := range s.Keys {
		texts = append(texts, key.Text)
	}
	return slices.Sorted(slices.Values(texts))
}

func TestRecordsAsPeopleKeepThemGiveTheSameKeys(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("é\r\nb\r\né\r\n")
	require.NoError(t, err)
	for content, o := range map[string]Options{
		"é\nb\né\n": options(), "é\r\n\r\nb\r\né": options(), "é\rb\ré\r": options(), "\ufeffé\nb\né\n \n": options(), wide: options(),
		"time,user\n1,é\n2,\"b\"\n3,é\n":                                               options("User"),
		"Clicks\n\nprice;user\n1,5;é\n2,5;b\n3;é\n":                                    options("user"),
		"1\té\n2\tb\n3\té\n":                                                           options("2"),
		`{"a":{"b":"\u00e9"}}` + "\n" + `{"a.b":"b"}` + "\n" + `{"x":1,"a":{"b":"é"}}`: options("a.b"),
	} {
		s, err := SampleLines("keys", strings.NewReader(content), o)
		require.NoError(t, err, content)
		assert.Equal(t, []string{"b", "é", "é"}, texts(s), content)
	}
}

func TestBadSourcesAreRefusedWithTheirCause(t *testing.T) {
	for _, c := range []struct {
		content string
		options Options
		message string
	}{
		{"", options(), "keys is empty"},
		{"\n \n", options(), "keys is empty"},
		{"user,time\n", options("user"), "keys is empty"},
		{"\x1f\x8b\x08\x00\x00", options(), "binary, not text"},
		{"\x01\x02\n\x03\x04\n", options(), "keys:1: it is binary"},
		{strings.Repeat("x", 2*longestLine), options(), "keys:1 is longer than 1 MiB"},
		{strings.Repeat("x", 2*longestKey), options(), "more than 1024 bytes"},
		{"time,user\n1,a\n", options("name"), `has no column name in its first lines`},
		{`{"user":1,"time":2}`, options("name"), `no field "name", only "time, user"`},
		{"1\nx\n", Options{Size: 10, Types: []Type{Int}}, `keys:2: its key is not a whole number`},
	} {
		_, err := SampleLines("keys", strings.NewReader(c.content), c.options)
		require.ErrorContains(t, err, c.message)
	}
	broken := io.MultiReader(strings.NewReader(strings.Repeat("a\n", 50_000)), iotest.ErrReader(errors.New("the disk failed")))
	_, err := SampleLines("keys", broken, options())
	require.ErrorContains(t, err, "cannot read keys: the disk failed")
}

func TestAFewBadRecordsAreLeftOutAndNamed(t *testing.T) {
	s, err := SampleLines("log", strings.NewReader(strings.Repeat(`{"k":1}`+"\n", 30)+`{"k":`), options("k"))
	require.NoError(t, err)
	assert.Len(t, s.Keys, 30)
	assert.Contains(t, s.LeftOut, "log:31")
}

// counting is the lines 0, 1, 2 and so on. It notes the live heap at a tenth of the way, and at the end.
type counting struct {
	next, end int
	heaps     []float64
}

func (c *counting) Read(buffer []byte) (int, error) {
	if c.next == c.end {
		return 0, io.EOF
	}
	lines := buffer[:0]
	for c.next < c.end && len(lines)+20 < len(buffer) {
		lines = append(strconv.AppendInt(lines, int64(c.next), 10), '\n')
		if c.next++; c.next == c.end/10 || c.next == c.end {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			c.heaps = append(c.heaps, float64(stats.HeapAlloc))
		}
	}
	return len(lines), nil
}

func TestALongSourceIsSampledEvenlyInMemoryThatDoesNotGrow(t *testing.T) {
	source := &counting{end: 5_000_000}
	s, err := SampleLines("keys", source, options())
	require.NoError(t, err)
	assert.EqualValues(t, source.end, s.Records)
	assert.Less(t, source.heaps[1], source.heaps[0]+1<<20)
	var fifths [5]int
	for _, key := range s.Keys {
		number, _ := strconv.Atoi(key.Text)
		fifths[5*number/source.end]++
	}
	assert.InDeltaSlice(t, []int{200, 200, 200, 200, 200}, fifths[:], 45)
}

// The values follow from the formulas in Java's documentation. The lab's test holds the groupings against Storm itself.
func TestHashesAreJavas(t *testing.T) {
	for _, c := range []struct {
		kind Type
		text string
		hash int32
	}{{String, "hello", 99162322}, {String, "😀", 1772899}, {Int, "-7", -7}, {Long, "-1", 0}, {Long, "4294967296", 1}, {Bytes, "\x01\xff", 991}} {
		_, hash, err := c.kind.read(c.text)
		require.NoError(t, err)
		assert.Equal(t, c.hash, hash, c)
	}
}

func TestABrokerThatIsSilentOrGoneIsNamed(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	topic := Topic{Brokers: []string{listener.Addr().String()}, Name: "clicks", Timeout: 200 * time.Millisecond}
	for range 2 {
		_, err = topic.Sample(t.Context(), options())
		require.ErrorIs(t, err, ErrKafka)
		require.ErrorContains(t, err, "at "+topic.Brokers[0])
		_ = listener.Close()
	}
}

func FuzzSampleLines(f *testing.F) {
	f.Add("a\nb\n", "")
	f.Add("time;user\n1;\"a\"\n", "user")
	f.Add(`{"a":{"b":null}}`, "a.b")
	f.Add("\xff\xfea\x00,\x00", "1")
	f.Fuzz(func(t *testing.T, content, fields string) {
		o := options(strings.Fields(fields)...)
		if s, err := SampleLines("keys", strings.NewReader(content), o); err == nil {
			require.NotEmpty(t, s.Keys)
			require.LessOrEqual(t, int64(len(s.Keys)), min(s.Records, int64(o.Size)))
		}
	})
}
