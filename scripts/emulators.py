"""Runs a small C program on this machine, on a Cortex-M0 under qemu, or on an ATmega328P under simavr.

The program defines `static void run(void)`. It prints numbers with `put(value)`, and `STORED` keeps an array in
flash, from which `LOAD(target, source, bytes)` copies. On the Cortex-M0, `instructions()` counts those since its last
call, and `stack_used()` gives the deepest use of the stack below `run`.
"""

import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

HOST = """#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define STORED
#define LOAD memcpy
static void put(int32_t value) { printf("=%ld\\n", (long)value); }
static void run(void);
int main(void) { run(); return 0; }
"""

DIGITS = """static void put(int32_t value) { /* in hexadecimal, which needs no division */
  int shift;
  letter('#');
  for (shift = 28; shift >= 0; shift -= 4) {
    const char digit = (char)((uint32_t)value >> shift & 15);
    letter((char)(digit < 10 ? '0' + digit : 'a' + digit - 10));
  }
  letter('\\n');
}
"""

# With -icount shift=10 an instruction lasts 1,024 ns, which are 16.384 ticks of the nRF51's timer.
CORTEX_M0 = f"""#include <stdint.h>
#include <string.h>
#define STORED
#define LOAD memcpy
#define TIMER(offset) (*(volatile uint32_t *)(0x40008000u + (offset)))
extern uint32_t data_image[], data_start[], data_end[], bss_end[], stack_top[];
static void semihost(uint32_t call, const void *argument) {{
  __asm__ volatile("mov r0, %0\\n mov r1, %1\\n bkpt 0xAB" : : "l"(call), "l"(argument) : "r0", "r1", "memory");
}}
static void letter(char c) {{ semihost(3, &c); }}
{DIGITS}
static inline int32_t instructions(void) {{
  TIMER(0x40) = 1;
  TIMER(0x0C) = 1;
  return (int32_t)((uint64_t)TIMER(0x540) * 1000 >> 14);
}}
static inline __attribute__((always_inline)) int32_t stack_used(void) {{
  const uint32_t *low = bss_end, *top;
  __asm__ volatile("mov %0, sp" : "=l"(top));
  while (*low == 0xA5A5A5A5u) ++low;
  return 4 * (int32_t)(top - low);
}}
static __attribute__((noinline)) void run(void);
static void reset(void) {{
  volatile uint32_t *at = data_start;
  const uint32_t *from = data_image;
  while (at < data_end) *at++ = *from++;
  while (at < bss_end) *at++ = 0;
  while ((uintptr_t)at < (uintptr_t)stack_top - 64) *at++ = 0xA5A5A5A5u;
  TIMER(0x508) = 3;
  TIMER(0x510) = 0;
  TIMER(0) = 1;
  run();
  semihost(0x18, (const void *)0x20026);
}}
__attribute__((section(".vectors"), used)) static const struct {{ uint32_t *stack; void (*start)(void); }} vectors =
    {{stack_top, reset}};
"""

LINKER_SCRIPT = """MEMORY { FLASH : ORIGIN = 0, LENGTH = 256K  RAM : ORIGIN = 0x20000000, LENGTH = 16K }
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.ex*) . = ALIGN(4); } > FLASH
  .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  .bss : { *(.bss*) . = ALIGN(4); bss_end = .; } > RAM
  data_image = LOADADDR(.data);
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
"""

AVR = f"""#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdint.h>
#define STORED PROGMEM
#define LOAD memcpy_P
static void letter(char c) {{
  loop_until_bit_is_set(UCSR0A, UDRE0);
  UDR0 = (uint8_t)c;
}}
{DIGITS}
static void run(void);
int main(void) {{
  UCSR0B = _BV(TXEN0);
  run();
  letter('\\n');
  cli();
  sleep_mode(); /* which ends the simulation */
  return 0;
}}
"""

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
SMALL = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
COMPILERS = {
    "host": ["gcc"],
    "cortex-m0": [
        *("arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb", "-nostartfiles", "--specs=nano.specs", "-Tlink.ld"),
        *SMALL,
    ],
    "atmega328p": ["avr-gcc", "-mmcu=atmega328p", *SMALL],
}
EMULATORS = {
    "host": [],
    "cortex-m0": [
        *("qemu-system-arm", "-M", "microbit", "-display", "none", "-monitor", "none", "-serial", "none"),
        *("-semihosting", "-icount", "shift=10", "-kernel"),
    ],
    "atmega328p": ["simavr", "-m", "atmega328p", "-f", "16000000"],
}


def call(*command: str | Path, folder: Path | None = None) -> str:
    """Both output streams; raises with them if the command fails."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def stored_rows(name: str, kind: str, rows: Iterable[Iterable[object]]) -> str:
    """A table of C numbers in flash."""
    lines = [list(map(str, row)) for row in rows]
    body = ",\n".join("{" + ", ".join(line) + "}" for line in lines)
    return f"static const {kind} {name}[{len(lines)}][{len(lines[0])}] STORED = {{\n{body}}};\n"


class Firmware:
    """A program, built in a folder that holds the headers which it includes."""

    def __init__(self, target: str, source: str, folder: Path, flags: Sequence[str] = ("-std=c99", "-Os", *STRICT)):
        self.target, self.path = target, folder.resolve() / f"{target}.elf"
        (folder / "link.ld").write_text(LINKER_SCRIPT)
        (folder / "main.c").write_text({"host": HOST, "cortex-m0": CORTEX_M0, "atmega328p": AVR}[target] + source)
        call(*COMPILERS[target], *flags, "main.c", "-x", "none", "-o", self.path, "-lm", folder=folder)

    def run(self) -> list[int]:
        """What it put."""
        output = call(*EMULATORS[self.target], self.path)
        if self.target == "host":
            return [int(value) for value in re.findall(r"=(-?\d+)", output)]
        return [int.from_bytes(bytes.fromhex(word), "big", signed=True) for word in re.findall(r"#(\w{8})", output)]

    def tool(self, name: str, *arguments: str) -> str:
        return call(COMPILERS[self.target][0].replace("gcc", name), *arguments, self.path)

    def sizes(self) -> tuple[int, int]:
        """The bytes of flash, and of RAM beside the stack."""
        text, data, bss = map(int, self.tool("size").splitlines()[1].split()[:3])
        return text + data, data + bss
