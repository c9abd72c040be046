// Package embedded passes files from the module's root package to the generator, so that neither
// has to export them. Only the root package sets [Files], as it is initialised.
package embedded
