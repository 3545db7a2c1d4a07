// Package examples tests the manual: it runs the commands and snippets that the
// pages print, and the programs in the folders below.
package examples
