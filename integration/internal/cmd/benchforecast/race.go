package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/analysis/arima"
)

const (
	points, mostTerms = 500, 3
	// newPoints come in between a fit and its warm refit. That is the share after which the forecaster refits.
	newPoints = points / 8
	// sameMaximum is far less log-likelihood than the 3 that BIC charges for a term.
	sameMaximum = 0.05
)

//go:embed peer.py
var peerProgram string

type peerTask struct {
	Series []float64 `json:"series"`
	D      int       `json:"d"`
	Most   int       `json:"most"`
}

type peerResult struct {
	Name    string
	Seconds float64
	// LogLikelihoods go by p and then q, and are nil where a fit failed.
	LogLikelihoods []*float64
}

func askPeer(python string, task peerTask) (results []peerResult) {
	command := exec.CommandContext(context.Background(), python, "-c", peerProgram)
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(task))), os.Stderr
	if err := json.Unmarshal(must(command.Output()), &results); err != nil {
		log.Fatal(err)
	}
	return results
}

// race fits the same orders to the start of a trace on both sides, in turns.
func race(targets *report.Targets, name string, trace []float64, python string, laps int) {
	trace = slices.DeleteFunc(slices.Clone(trace), math.IsNaN)
	if len(trace) < points+newPoints {
		log.Fatalf("the %s trace needs %d values, and has %d", name, points+newPoints, len(trace))
	}
	series := trace[:points]
	// The peer's faster way cannot estimate a mean, so the series is differenced at least once.
	largest := arima.Order{P: mostTerms, D: max(1, arima.Differences(series)), Q: mostTerms}
	var models []*arima.Model
	var peers []peerResult
	var searches, refits []float64
	peerSearches := map[string][]float64{}
	for range laps {
		began := time.Now()
		models = must(arima.Search(series, largest))
		searches = append(searches, time.Since(began).Seconds())
		began = time.Now()
		must(models[0].Refit(trace[newPoints:][:points]))
		refits = append(refits, time.Since(began).Seconds())
		peers = askPeer(python, peerTask{series, largest.D, mostTerms})
		for _, peer := range peers {
			peerSearches[peer.Name] = append(peerSearches[peer.Name], peer.Seconds)
		}
	}

	fmt.Printf("%s: %d orders on %d points in %.1f ms; the best is %v\n", name, len(models), points, 1000*report.Median(searches), models[0].Order)
	fastest, worse := math.Inf(1), 0
	for _, peer := range peers {
		seconds := report.Median(peerSearches[peer.Name])
		higher, lower := compareMaxima(models, peer)
		fmt.Printf("  statsmodels by %s: %.0f ms; our maximum is higher for %d orders and lower for %d\n", peer.Name, 1000*seconds, higher, lower)
		fastest, worse = min(fastest, seconds), worse+lower
	}
	targets.AtLeast(name+": times as fast as statsmodels' faster search", fastest/report.Median(searches), 5)
	targets.AtMost(name+": maxima below statsmodels'", float64(worse), 0)
	targets.AtMost(name+": warm refit in ms", 1000*report.Median(refits), 15)
}

func compareMaxima(models []*arima.Model, peer peerResult) (higher, lower int) {
	for _, m := range models {
		switch theirs := peer.LogLikelihoods[m.Order.P*(mostTerms+1)+m.Order.Q]; {
		case theirs == nil || m.LogLikelihood > *theirs+sameMaximum:
			higher++
		case m.LogLikelihood < *theirs-sameMaximum:
			lower++
			fmt.Printf("  %v: %.2f against %.2f\n", m.Order, m.LogLikelihood, *theirs)
		}
	}
	return higher, lower
}
