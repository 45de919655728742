"""Plain Spanish requests about reminders and scheduled instructions."""
