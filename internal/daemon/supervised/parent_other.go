//go:build !linux

package supervised

func dieWithParent() {}
