// Loads a trace into Perfetto's own trace processor and answers SQL queries about it.
//
//     node query.js PERFETTO_DIR TRACE QUERY...
//
// PERFETTO_DIR holds engine_bundle.js and trace_processor.wasm from Perfetto's web interface.
// Prints {"answers": [...]} with one text for each query: a line for each row, "|" between cells.
'use strict';

const fs = require('fs');
const path = require('path');
const vm = require('vm');
const { Reader, buffersOf, decode, encodeField } = require('./protobuf.js');

/** @typedef {import('./protobuf.js').Message} Message */
/** @typedef {(method: number, argument: Buffer) => Message[]} Call Returns the replies. */

// Numbers from Perfetto's trace_processor.proto.
const RPC = { stream: 1, sequence: 1, method: 2, fatalError: 5 };
const APPEND = { method: 1, bytes: 101, reply: 201, error: 2 };
const FINALIZE = { method: 2 };
const QUERY = { method: 3, argument: 103, sql: 1, reply: 203, columns: 1, error: 2, batches: 3 };
const BATCH = { types: 1, integers: 2, reals: 3, texts: 5 };
const CELL = { integer: 2, real: 3, text: 4 };

/**
 * Runs the bundle as if it were in a web worker.
 * @param {string} folder
 * @returns {Promise<Call>}
 */
async function startEngine(folder) {
    const wasm = fs.readFileSync(path.join(folder, 'trace_processor.wasm'));
    const worker = vm.createContext({
        console: new console.Console(process.stderr),
        crypto: require('crypto').webcrypto,
        performance,
        setTimeout,
        clearTimeout,
        TextDecoder,
        Uint8Array,
        location: { href: '' },
        importScripts() {},
        XMLHttpRequest: class {
            response = wasm;
            open() {}
            send() {}
        },
    });
    vm.runInContext('var self = globalThis;', worker);
    vm.runInContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'), worker);
    // The engine finishes starting in callbacks that are already queued.
    await new Promise((resolve) => setTimeout(resolve));

    /** @type {Buffer[]} */
    const received = [];
    /** @type {{postMessage: (bytes: Uint8Array) => void, onmessage?: (event: object) => void}} */
    const port = { postMessage: (bytes) => received.push(Buffer.from(bytes)) };
    worker.onmessage({ data: port });
    let sequence = 0;
    return (method, argument) => {
        const head = [encodeField(RPC.sequence, sequence++), encodeField(RPC.method, method)];
        port.onmessage?.({ data: encodeField(RPC.stream, Buffer.concat([...head, argument])) });
        const replies = buffersOf(decode(Buffer.concat(received.splice(0))), RPC.stream).map(decode);
        if (replies.length === 0) {
            throw new Error('the trace processor did not reply');
        }
        replies.forEach((reply) => throwIfSet(reply, RPC.fatalError));
        return replies;
    };
}

/**
 * @param {Message} message
 * @param {number} errorField
 */
function throwIfSet(message, errorField) {
    const text = buffersOf(message, errorField).join('');
    if (text) {
        throw new Error(text);
    }
}

/**
 * @param {Call} call
 * @param {Buffer} trace
 */
function load(call, trace) {
    const pieceSize = 1 << 20;
    for (let at = 0; at < trace.length; at += pieceSize) {
        const piece = encodeField(APPEND.bytes, trace.subarray(at, at + pieceSize));
        for (const reply of call(APPEND.method, piece)) {
            throwIfSet(decode(Buffer.concat(buffersOf(reply, APPEND.reply))), APPEND.error);
        }
    }
    call(FINALIZE.method, Buffer.alloc(0));
}

/**
 * @param {Message} batch
 * @returns {string[]} NULL is an empty cell.
 */
function cellsOf(batch) {
    const packed = (/** @type {number} */ field) => Buffer.concat(buffersOf(batch, field));
    const integers = new Reader(packed(BATCH.integers));
    const reals = new Reader(packed(BATCH.reals));
    const texts = packed(BATCH.texts).toString().split('\0').values();
    return [...packed(BATCH.types)].map((type) => {
        switch (type) {
            case CELL.integer:
                return String(integers.varint());
            case CELL.real:
                return String(reals.take(8).readDoubleLE(0));
            case CELL.text:
                return texts.next().value ?? '';
            default:
                return '';
        }
    });
}

/**
 * @param {Call} call
 * @param {string} sql
 * @returns {string}
 */
function answer(call, sql) {
    const argument = encodeField(QUERY.argument, encodeField(QUERY.sql, Buffer.from(sql)));
    const parts = call(QUERY.method, argument).flatMap((reply) => buffersOf(reply, QUERY.reply));
    const result = decode(Buffer.concat(parts));
    throwIfSet(result, QUERY.error);
    const width = buffersOf(result, QUERY.columns).length;
    const cells = buffersOf(result, QUERY.batches).map(decode).flatMap(cellsOf);
    return cells.map((cell, i) => cell + ((i + 1) % width === 0 ? '\n' : '|')).join('');
}

async function main() {
    const [folder, trace, ...queries] = process.argv.slice(2);
    const call = await startEngine(folder);
    load(call, fs.readFileSync(trace));
    console.log(JSON.stringify({ answers: queries.map((sql) => answer(call, sql)) }));
}

main().catch((error) => {
    console.error(error);
    process.exitCode = 1;
});
