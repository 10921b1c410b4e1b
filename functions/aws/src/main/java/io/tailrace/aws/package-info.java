/** AWS clients, secrets and settings, for the handlers and the commands. */
package io.tailrace.aws;
