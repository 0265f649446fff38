/* The BBC micro:bit, version 1: an nRF51822, whose Cortex-M0 runs at 16 MHz and has no SysTick. The
 * link is the UART that the board's interface chip offers over USB. */
#include "boards/board.h"

#include "boards/common/cortex_m.h"
#include "boards/common/inbox.h"

enum {
    CPU_HZ = 16000000,
    UART_INTERRUPT = 2,
    TIMER1_INTERRUPT = 9,
    TX_PIN = 24,
    RX_PIN = 25,
};

#define CLOCK ((volatile uint32_t *)0x40000000)
#define UART ((volatile uint32_t *)0x40002000)
#define TIMER0 ((volatile uint32_t *)0x40008000)
#define TIMER1 ((volatile uint32_t *)0x40009000)
#define GPIO ((volatile uint32_t *)0x50000000)

/* Registers, as indices into those. */
enum {
    SHORTS = 0x200 / 4,
    INTENSET = 0x304 / 4,
    CLOCK_HFCLKSTART = 0,
    CLOCK_HFCLKSTARTED = 0x100 / 4,
    UART_STARTRX = 0,
    UART_STARTTX = 0x008 / 4,
    UART_RXDRDY = 0x108 / 4,
    UART_TXDRDY = 0x11C / 4,
    UART_ENABLE = 0x500 / 4,
    UART_PSELTXD = 0x50C / 4,
    UART_PSELRXD = 0x514 / 4,
    UART_RXD = 0x518 / 4,
    UART_TXD = 0x51C / 4,
    UART_BAUDRATE = 0x524 / 4,
    TIMER_START = 0,
    TIMER_CAPTURE0 = 0x040 / 4,
    TIMER_COMPARE0 = 0x140 / 4,
    TIMER_BITMODE = 0x508 / 4,
    TIMER_PRESCALER = 0x510 / 4,
    TIMER_CC0 = 0x540 / 4,
    GPIO_OUTSET = 0x508 / 4,
    GPIO_PIN_CNF = 0x700 / 4,
};

enum {
    PIN_OUTPUT = 3,
    PIN_INPUT_PULLED_UP = 3 << 2,
    UART_ENABLED = 4,
    BAUD_115200 = 0x01D7E000,
    INTERRUPT_ON_RXDRDY = 1 << 2,
    INTERRUPT_ON_COMPARE0 = 1 << 16,
    CLEAR_ON_COMPARE0 = 1,
    BITMODE_16 = 0,
    BITMODE_32 = 3,
    PRESCALER_1_MHZ = 4,
};

static inbox received;
static bool byte_is_leaving;
static void (*timer_handler)(unsigned core);

static void on_receive(void) {
    while (UART[UART_RXDRDY]) {
        /* First, because reading RXD raises the event again if more bytes wait. */
        UART[UART_RXDRDY] = 0;
        inbox_put(&received, (uint8_t)UART[UART_RXD]);
    }
}

static void on_timer(void) {
    TIMER1[TIMER_COMPARE0] = 0;
    timer_handler(0);
}

INTERRUPT_TABLE static const vector interrupts[] = {
    [UART_INTERRUPT] = on_receive,
    [TIMER1_INTERRUPT] = on_timer,
};

static size_t uart_write(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    size_t count = 0;
    while (count < size && (!byte_is_leaving || UART[UART_TXDRDY])) {
        UART[UART_TXDRDY] = 0;
        UART[UART_TXD] = bytes[count++];
        byte_is_leaving = true;
    }
    return count;
}

hp_transport board_transport(void) {
    /* The crystal: the RC oscillator that the chip boots on is too loose for a UART or a clock. */
    CLOCK[CLOCK_HFCLKSTART] = 1;
    while (!CLOCK[CLOCK_HFCLKSTARTED]) {
    }
    GPIO[GPIO_OUTSET] = 1 << TX_PIN;
    GPIO[GPIO_PIN_CNF + TX_PIN] = PIN_OUTPUT;
    GPIO[GPIO_PIN_CNF + RX_PIN] = PIN_INPUT_PULLED_UP;
    UART[UART_PSELTXD] = TX_PIN;
    UART[UART_PSELRXD] = RX_PIN;
    UART[UART_BAUDRATE] = BAUD_115200;
    UART[UART_ENABLE] = UART_ENABLED;
    UART[INTENSET] = INTERRUPT_ON_RXDRDY;
    UART[UART_STARTTX] = 1;
    UART[UART_STARTRX] = 1;
    enable_interrupt(UART_INTERRUPT);
    return (hp_transport){inbox_read, uart_write, &received};
}

/* The count has no register of its own, and must be captured into one. */
static uint64_t read_timer(void *context) {
    (void)context;
    TIMER0[TIMER_CAPTURE0] = 1;
    return TIMER0[TIMER_CC0];
}

hp_counter board_counter(void) {
    TIMER0[TIMER_BITMODE] = BITMODE_32;
    TIMER0[TIMER_PRESCALER] = 0;
    TIMER0[TIMER_START] = 1;
    return (hp_counter){.read = read_timer, .tick_hz = CPU_HZ, .period = HP_PERIOD_32_BITS};
}

void board_start_timer(uint32_t hz, void (*handler)(unsigned core)) {
    timer_handler = handler;
    TIMER1[TIMER_BITMODE] = BITMODE_16;
    TIMER1[TIMER_PRESCALER] = PRESCALER_1_MHZ;
    TIMER1[TIMER_CC0] = 1000000 / hz;
    TIMER1[SHORTS] = CLEAR_ON_COMPARE0;
    TIMER1[INTENSET] = INTERRUPT_ON_COMPARE0;
    TIMER1[TIMER_START] = 1;
    enable_interrupt(TIMER1_INTERRUPT);
}

void board_idle(void) {
}
