// SPDX-License-Identifier: GPL-2.0-only

// Fetches each URL with $TOKEN, and fails unless it is found.
package main

import (
	"log"
	"net/http"
	"os"
)

func main() {
	for _, url := range os.Args[1:] {
		request, _ := http.NewRequest("GET", url, nil)
		request.Header.Set("Authorization", "Bearer "+os.Getenv("TOKEN"))
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != http.StatusOK {
			log.Fatal(err, response)
		}
	}
}
