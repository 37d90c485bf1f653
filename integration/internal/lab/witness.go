package lab

import (
	"encoding/binary"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// The positions in a file of Witness.java.
const (
	witnessEmitted = iota
	witnessFailed
	witnessProcessed
	witnessBuckets
)

// SumCounts adds up the files of TaskFiles.java in a folder: each has a task's counts, or the buckets of
// Latencies.java.
func SumCounts(folder string) (sums []float64) {
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		for i := range len(content) / 8 {
			if i == len(sums) {
				sums = append(sums, 0)
			}
			sums[i] += float64(binary.BigEndian.Uint64(content[8*i:]))
		}
	}
	return sums
}

// growth is the latencies that came between two readings of their buckets, and their count.
func growth(before, after []float64) (grown []float64, count float64) {
	grown = slices.Clone(after)
	for i := range grown {
		if i < len(before) {
			grown[i] -= before[i]
		}
		count += grown[i]
	}
	return grown, count
}

func bucketMillis(bucket int) float64 {
	const bucketsPerDoubling = 16
	return math.Exp2((float64(bucket)+0.5)/bucketsPerDoubling) / 1000
}

// PercentileMillis is of the latencies that came between two readings of their buckets. It is NaN if none did.
func PercentileMillis(before, after []float64, q float64) float64 {
	grown, left := growth(before, after)
	left *= q
	for i, n := range grown {
		left -= n
		if n > 0 && left <= 0 {
			return bucketMillis(i)
		}
	}
	return math.NaN()
}

// MeanMillis is likewise.
func MeanMillis(before, after []float64) (mean float64) {
	grown, count := growth(before, after)
	for i, n := range grown {
		mean += n * bucketMillis(i)
	}
	return mean / count
}

// Testimony is what a topology's own code has counted so far, apart from Storm and Stormvane.
type Testimony struct {
	// Emitted and Failed are the spouts'. Processed is counted by the workloads whose spouts cannot tell.
	Emitted, Failed, Processed float64
	// Latencies has the buckets of the times from emit to ack.
	Latencies []float64
}

// Witnessed returns the submission with its spouts wrapped, so that [Lab.Testimony] can be read.
func (l *Lab) Witnessed(s Submission) (Submission, error) {
	conf := Set(nil, "lab.witness", l.witnessDir(s.Name))
	maps.Copy(conf, s.Conf)
	s.Conf = conf
	return s, os.MkdirAll(l.witnessDir(s.Name), 0o755)
}

func (l *Lab) witnessDir(name string) string { return l.Path("witness/" + name) }

// Testimony is zero until the topology's spouts have opened.
func (l *Lab) Testimony(name string) Testimony {
	sums := SumCounts(l.witnessDir(name))
	if len(sums) < witnessBuckets {
		return Testimony{}
	}
	return Testimony{
		Emitted: sums[witnessEmitted], Failed: sums[witnessFailed], Processed: sums[witnessProcessed],
		Latencies: sums[witnessBuckets:],
	}
}
