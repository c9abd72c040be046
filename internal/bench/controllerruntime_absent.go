//go:build withpools && !controllerruntime

package main

func startPriorityQueue(int, int) (pool, error) { return pool{}, errNotInThisBuild }
