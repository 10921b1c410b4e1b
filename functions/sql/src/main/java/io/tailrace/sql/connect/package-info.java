/** Opens connections from a URL and a login. */
package io.tailrace.sql.connect;
