/** Fetches schemas from Confluent's, Apicurio's and Glue's registries. */
package io.tailrace.aws.registry;
