package main

func Example() {
	main()
	// Output: 20000100000
}
