// Package version says which build of Stormvane this is.
package version

// Version is set by the Makefile, from the file VERSION.
var Version = "dev"
