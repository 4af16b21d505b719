// SPDX-License-Identifier: GPL-2.0-only
import java.net.URI;

/** Fetches each URL with $TOKEN, and fails unless it is found. */
public class Get {
    public static void main(String[] urls) throws Exception {
        for (String url : urls) {
            var connection = URI.create(url).toURL().openConnection();
            connection.setRequestProperty("Authorization", "Bearer " + System.getenv("TOKEN"));
            connection.getInputStream().readAllBytes();
        }
    }
}
