package profiler

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient"
)

var sources = []nimbusclient.Source{
	{Component: "sizes", Stream: "default", Fields: []string{"size", "cells"}}, {Component: "words", Stream: "w", Fields: []string{"word"}},
}

func TestTuplesGoOnTheStreamsWhoseFieldsTheyHave(t *testing.T) {
	feeds, cut, err := Feeds("s", []byte("\ufeff{\"word\": \"a b\"}\r\n\r\n{\"cells:bytes\": \"AQI=\", \"size:int\": 5, \"word\": 7}"), sources)
	require.NoError(t, err)
	assert.False(t, cut)
	assert.Equal(t, map[string]string{
		"sizes": "string:ZGVmYXVsdA== int:NQ== bytes:AQI=", "words": "string:dw== string:YSBi\nstring:dw== long:Nw==",
	}, feeds)

	feeds, cut, err = Feeds("s", []byte(strings.Repeat(`{"word": "storm"}`+"\n", 100_000)), sources)
	require.NoError(t, err)
	assert.True(t, cut)
	assert.Less(t, len(feeds["words"]), 700<<10)
}

func TestBadTuplesAreNamedByLine(t *testing.T) {
	for content, fault := range map[string]string{
		"\nstorm":                         `s:2: the line is not a JSON object`,
		`{"size": 1}`:                     "s:1: the tuple has the fields of none of the bolt's inputs: sizes emits size, cells. words emits word.",
		`{"word": [1]}`:                   `s:1: the value of "word" is no text`,
		`{"word:int": 1e99}`:              "is not of that type",
		"\n":                              "s has no tuple",
		"\n" + strings.Repeat("[", 1<<20): "s:2: the line is beyond the limit of 600 KB",
	} {
		_, _, err := Feeds("s", []byte(content), sources)
		assert.ErrorContains(t, err, fault)
	}
}

func FuzzFeeds(f *testing.F) {
	f.Add([]byte(`{"word": 1.5, "size:float": 2, "cells": null}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		feeds, _, _ := Feeds("s", content, sources)
		for line := range strings.Lines(feeds["words"]) {
			require.Len(t, strings.Fields(line), 2)
		}
	})
}
